//! The `x-mcp-header` annotations of an input schema.

use super::{
    any_json, for_seeds, pick,
    properties::{mirrors_lead_to_their_annotations, mirrors_of},
};
use serde_json::{Map, Value, json};

fn annotated(header: impl Into<Value>) -> Value {
    json!({ "type": "string", "x-mcp-header": header.into() })
}

fn holding(property: Value) -> Value {
    json!({ "properties": { "a": property } })
}

fn found(schema: &Value) -> Result<Vec<String>, &'static str> {
    Ok(mirrors_of(schema)?.iter().map(|(header, path)| format!("{header}={}", path.join("."))).collect())
}

#[test]
fn finds_nested_and_nullable_arguments() {
    let dry = json!({ "type": ["boolean", "null"], "x-mcp-header": "Dry" });
    let schema = json!({ "properties": { "options": holding(dry), "region": annotated("Region") } });
    assert_eq!(found(&schema).unwrap(), ["Dry=options.a", "Region=region"]);
}

#[test]
fn data_null_and_property_names_are_no_annotations() {
    for keyword in ["const", "default", "enum", "examples"] {
        assert_eq!(found(&holding(json!({ keyword: [annotated("A")] }))), Ok(vec![]), "{keyword}");
    }
    assert_eq!(found(&holding(annotated(Value::Null))), Ok(vec![]));
    let schema = json!({ "properties": { "x-mcp-header": { "type": "string" }, "default": annotated("A") } });
    assert_eq!(found(&schema).unwrap(), ["A=default"]);
}

#[test]
fn refuses_an_annotation_that_properties_alone_do_not_reach() {
    for schema in [
        annotated("A"),
        holding(json!({ "items": annotated("A") })),
        json!({ "oneOf": [holding(annotated("A"))] }),
        json!({ "then": holding(annotated("A")) }),
        json!({ "$defs": { "a": annotated("A") } }),
        json!({ "patternProperties": { "a": annotated("A") } }),
    ] {
        assert_eq!(found(&schema), Err("is not reached through `properties` alone"), "{schema}");
    }
}

#[test]
fn refuses_bad_names_and_types() {
    for name in [json!(""), json!("a b"), json!("a\r\nb"), json!("é"), json!(1)] {
        assert_eq!(found(&holding(annotated(name))), Err("is not an HTTP token"));
    }
    for types in [json!("number"), json!("object"), json!(["string", "array"]), json!(["null"]), json!(null)] {
        let schema = holding(json!({ "type": types, "x-mcp-header": "A" }));
        assert_eq!(found(&schema), Err("is not on a string, integer or boolean"), "{schema}");
    }
    let twice = json!({ "properties": { "a": annotated("Region"), "b": annotated("REGION") } });
    assert_eq!(found(&twice), Err("repeats a header name"));
}

#[test]
fn depth_and_number_are_limited() {
    let deep = |levels| found(&(0..levels).fold(json!({}), |inner, _| holding(inner)));
    assert_eq!((deep(128), deep(129)), (Ok(vec![]), Err("is in a schema more than 128 levels deep")));
    let wide = |count: usize| {
        let properties: Map<_, _> = (0..count).map(|index| (index.to_string(), annotated(index.to_string()))).collect();
        found(&json!({ "properties": properties })).map(|all| all.len())
    };
    assert_eq!((wide(128), wide(129)), (Ok(128), Err("is used more than 128 times")));
}

#[test]
fn any_schema_gives_sound_mirrors_or_a_reason() {
    for_seeds(3000, |rng| {
        let words = ["properties", "properties", "x-mcp-header", "type", "string", "items", "default", "a/b"];
        let schema = json!({ "properties": { pick(rng, &words): annotated("A"), "z": any_json(rng, &words, 4) } });
        assert_eq!(mirrors_lead_to_their_annotations(&schema) > 0, mirrors_of(&schema).is_ok());
    });
}
