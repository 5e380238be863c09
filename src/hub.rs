//! Several servers as one: names, the filter, which failures count, and routing. The facade only fans out.

use crate::{
    error::{Failure, Kind, Result},
    host::{Js, NONE, word},
    wire::alias::{alias, is_changed_name_of, plain_tool},
};

/// How much of an unknown name, which a model may have made up, an error repeats.
const MAX_SHOWN_LENGTH: i32 = 100;

record! {
    /// One session's view of a hub.
    pub struct Hub {
        /// `{ name, optional }` for each server, in order.
        servers: Js,
        /// A set of names or a predicate, if there is a filter.
        filter: Js,
        /// Maps each server that this session has listed to a map from hub names to its own.
        routes: Js,
    }
}

impl Hub {
    /// Merges `{ server, value | reason }` outcomes of `listTools`, in the order given.
    ///
    /// Without `tolerant` the list was only a step towards a call, which its failure leaves unsent.
    pub fn merge(&self, outcomes: &Js, tolerant: bool) -> Result<Js> {
        let (tools, failures) = (Js::array(), Js::array());
        let mut fatal = None;
        for outcome in outcomes.items() {
            let (server, failure) = (outcome.get("server"), outcome.get("reason"));
            if failure.is_absent() {
                self.offer(&server.get("name"), &outcome.get("value"), &tools, &failures)?;
                continue;
            }
            failures.push(&failure);
            // The caller's own signal, the scope's end or a mistake in the call is not a server's failure.
            let is_excused =
                tolerant && server.flag("optional") && !failure.get("kind").matches("aborted|closed|usage");
            if !is_excused && fatal.is_none() {
                fatal = Some(Failure::of_error(&failure));
            }
        }
        match fatal {
            Some(failure) if tolerant => Err(failure.with("failures", &failures)),
            Some(failure) => Err(failure.unsent()),
            None => Ok(Js::with("tools", &tools).and("failures", &failures)),
        }
    }

    fn offer(&self, server: &Js, listed: &Js, tools: &Js, failures: &Js) -> Result<()> {
        let (server_name, routes) = (server.to_rust(), Js::map());
        let left_out = |name: &Js, why: &Js| {
            let failure = Kind::Protocol.about_both("tool % is left out: %", name, why);
            failures.push(&failure.with("server", server).with("method", word("tools/list")));
        };
        listed.get("dropped").items().for_each(|dropped| left_out(&dropped.get("name"), &dropped.get("reason")));
        for tool in listed.get("tools").items() {
            let original = tool.get("name");
            let name = Js::text(&alias(&server_name, &original.to_rust()));
            if !original.is_string() || routes.contains(&name) {
                left_out(&original, word("it has no name of its own"));
                continue;
            }
            let offered = tool.and("name", &name).and("server", server).and("originalName", &original);
            if self.allows(&offered, server)? {
                routes.call2("set", &name, &original);
                tools.push(&offered);
            }
        }
        self.routes().call2("set", server, &routes);
        Ok(())
    }

    fn allows(&self, tool: &Js, server: &Js) -> Result<bool> {
        let filter = self.filter();
        if !filter.is_function() {
            return Ok(filter.is_absent() || filter.contains(&tool.get("name")));
        }
        let verdict = filter.try_apply(tool, NONE).map_err(|thrown| {
            let failure = Kind::Callback.caused("the filter threw: %", &thrown);
            failure.with("cause", &thrown.redacted(&Js::array())).with("server", server).unsent()
        })?;
        // A promise is truthy, and would let every tool through.
        if verdict.has("then") {
            return Err(Kind::Usage.because("the filter must not be async").unsent());
        }
        Ok(Js::global("Boolean").call2("call", NONE, &verdict).is_true())
    }

    /// `{ server, tool }` for a hub name, or only `{ server }` if that server must be listed first.
    pub fn route(&self, name: &Js, just_listed: bool) -> Result<Js> {
        let (text, filter) = (name.to_rust(), self.filter());
        let is_barred = filter.is_object() && !filter.contains(name);
        for server in self.servers().items().filter(|_| !is_barred) {
            let server_name = server.get("name").to_rust();
            let plain = plain_tool(&server_name, &text);
            if plain.is_none() && !is_changed_name_of(&server_name, &text) {
                continue;
            }
            // A predicate needs the tool's definition, and a changed name cannot be read backwards.
            let tool = match plain.filter(|_| !filter.is_function()) {
                Some(tool) => Js::text(tool),
                None => self.routes().call1("get", &server.get("name")).call1("get", name),
            };
            if tool.is_present() || !just_listed {
                return Ok(Js::with("server", &server).and("tool", &tool));
            }
        }
        Err(Kind::Usage.about("the hub offers no tool named %", &name.json().slice(0, MAX_SHOWN_LENGTH)).unsent())
    }
}
