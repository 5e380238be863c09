//! A hub's tool names: valid, distinct, and routed to their own server alone.

use super::{for_seeds, phrase, properties::alias_is_valid_and_routes_home};
use crate::wire::alias::{alias, is_changed_name_of, plain_tool};
use std::collections::HashMap;

const WORDS: &[&str] =
    &["a", "b", "_", "__", "-", ".", " ", "é", "😀", "_0123456789abcdef", "a_rather_long_part_of_it"];

fn assert_distinct(servers: &[String], tools: &[String]) {
    let mut owners = HashMap::new();
    for pair @ (server, tool) in servers.iter().flat_map(|server| tools.iter().map(move |tool| (server, tool))) {
        let name = alias_is_valid_and_routes_home(server, tool);
        for other in servers.iter().filter(|other| *other != server) {
            assert!(plain_tool(other, &name).is_none() && !is_changed_name_of(other, &name), "{other} claims {name}");
        }
        assert_eq!(*owners.entry(name).or_insert(pair), pair);
    }
}

#[test]
fn a_name_changes_only_when_it_must() {
    assert_eq!(alias("git-hub", "create__issue_2"), "git-hub__create__issue_2");
    assert_eq!(alias("s", &"t".repeat(61)), format!("s__{}", "t".repeat(61)));
    assert!(alias("s", &"t".repeat(62)).starts_with(&format!("s__{}_", "t".repeat(44))));
}

/// Models and stored conversations hold these names, so they must not change between releases.
#[test]
fn changed_names_are_stable() {
    assert_eq!(alias("my files", "blåbær.read"), "my_files__bl_b_r_read_010af4205f9601ba");
}

#[test]
fn seeded_names_never_collide() {
    for_seeds(100, |rng| {
        let mut names = |count| (0..count).map(|_| phrase(rng, WORDS, 6)).collect::<Vec<_>>();
        assert_distinct(&names(6), &names(20));
    });
}

#[test]
fn names_made_to_collide_do_not() {
    let long = "x".repeat(70);
    let lookalikes = ["", "_", "a", "a_", "a__", "a__b", "_b", "b", "b__c", "c", "a.b", "a_b", "a b", "aéb", "A.b"];
    let mut names = lookalikes.map(String::from).to_vec();
    names.extend([format!("{long}1"), format!("{long}2"), format!("1{long}")]);
    // A tool named after another's changed name.
    let forged = ["a.b", &long].map(|tool| alias("a", tool)["a__".len()..].to_string());
    assert_distinct(&names, &[&names[..], &forged].concat());
}

#[test]
fn many_long_names_that_differ_at_the_end_do_not_collide() {
    let tools: Vec<_> = (0..20_000).map(|number| format!("{}{number}", "x".repeat(64))).collect();
    assert_distinct(&["server".into()], &tools);
}
