//! The traits of methods, above all which may be repeated.

use crate::wire::method::{LISTS, Method};

#[test]
fn each_method_has_its_traits() {
    // Safe, modern only, takes input, named by.
    for (name, expected) in [
        ("tools/call", (false, false, true, Some("name"))),
        ("prompts/get", (true, false, true, Some("name"))),
        ("resources/read", (true, false, true, Some("uri"))),
        ("tools/list", (true, false, false, None)),
        ("prompts/list", (true, false, false, None)),
        ("resources/list", (true, false, false, None)),
        ("resources/templates/list", (true, false, false, None)),
        ("completion/complete", (true, false, false, None)),
        ("ping", (true, false, false, None)),
        ("server/discover", (true, true, false, None)),
        ("subscriptions/listen", (true, true, false, None)),
        ("tasks/get", (true, false, false, Some("taskId"))),
        ("tasks/update", (false, false, false, Some("taskId"))),
        ("tasks/cancel", (false, false, false, Some("taskId"))),
        ("example/list", (false, false, false, None)),
        ("Tools/List", (false, false, false, None)),
    ] {
        let Method { safe, modern_only, takes_input, named_by, .. } = Method::named(name);
        assert_eq!((safe, modern_only, takes_input, named_by), expected, "{name}");
    }
}

#[test]
fn a_list_is_made_stale_by_its_own_family() {
    for list in LISTS {
        let (family, _) = list.method.split_once('/').unwrap();
        assert_eq!(list.changed, format!("notifications/{family}/list_changed"));
        assert_eq!(list.filter, format!("{family}ListChanged"));
    }
}

#[test]
fn a_name_that_could_need_an_escape_is_not_plain_text() {
    assert!(Method::named("tools/call").is_plain_text);
    for name in ["a\"b", "a\\b", "a b", "a\nb", "é", "=?base64?a?="] {
        assert!(!Method::named(name).is_plain_text, "{name}");
    }
}
