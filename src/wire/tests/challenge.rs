//! The reader of `WWW-Authenticate`.

use super::{damaged, for_seeds, phrase, pick, properties::challenge_parts_are_tokens};
use crate::wire::challenge::{Part, next_part};

const WORDS: &[&str] = &["Bearer", "realm", "=", "\"", "\\", ",", " ", "\t", "a/b", "é"];

fn parts(header: &str) -> Vec<String> {
    let (mut rest, text) = (header.as_bytes(), |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned());
    let show = |part| match part {
        Part::Scheme(name) => text(name),
        Part::Param(name, value) => format!("{}={}", text(name), text(&value)),
    };
    std::iter::from_fn(|| next_part(&mut rest)).map(show).collect()
}

#[test]
fn reads_several_challenges() {
    assert_eq!(
        parts(r#"Basic realm="simple", Newauth realm="apps", type=1, title="Login to \"apps\"""#),
        ["Basic", "realm=simple", "Newauth", "realm=apps", "type=1", r#"title=Login to "apps""#]
    );
}

#[test]
fn skips_a_token68() {
    for token in ["abc", "abc=", "a/b+c==", "a.b-c_d~"] {
        assert_eq!(parts(&format!("Negotiate {token}, Bearer scope=read")), ["Negotiate", "Bearer", "scope=read"]);
    }
}

#[test]
fn reads_what_servers_really_send() {
    let url = "resource_metadata=https://a.example/m?x=1";
    assert_eq!(parts(&format!("Bearer {url} scope=files:read")), ["Bearer", url, "scope=files:read"]);
    assert_eq!(parts(r#"Bearer,, error = "a" ,realm="""#), ["Bearer", "error=a", "realm="]);
    assert_eq!(parts(r#"Bearer realm="unfinished\"#), ["Bearer", "realm=unfinished"]);
    assert!(parts(" , ").is_empty());
}

#[test]
fn a_quoted_value_comes_back_whole_and_adds_no_part() {
    for_seeds(2000, |rng| {
        let (value, gap) = (phrase(rng, WORDS, 8), pick(rng, &[",", ", ", " ,\t"]));
        let quoted = value.replace('\\', r"\\").replace('"', "\\\"");
        let header = format!("Bearer realm=\"{quoted}\"{gap}DPoP algs=ES256");
        assert_eq!(parts(&header), ["Bearer", &format!("realm={value}"), "DPoP", "algs=ES256"]);
    });
}

#[test]
fn any_bytes_are_read_to_their_end() {
    for_seeds(5000, |rng| {
        let header = phrase(rng, WORDS, 16);
        challenge_parts_are_tokens(&damaged(rng, header));
    });
}
