//! What the client must know about each method.

/// The traits of a method. An unknown one, from an extension, has none.
#[derive(Clone, Copy, Default)]
pub struct Method {
    /// Running it twice does no harm.
    pub safe: bool,
    /// Older revisions have no such method, so any error may mean an older server.
    pub modern_only: bool,
    /// It may be answered with `input_required`.
    pub takes_input: bool,
    /// Its name needs no escape, in JSON or in a header.
    pub is_plain_text: bool,
    /// The param that `Mcp-Name` repeats.
    pub named_by: Option<&'static str>,
}

pub const CALL_TOOL: &str = "tools/call";
pub const READ_RESOURCE: &str = "resources/read";
pub const DISCOVER: &str = "server/discover";
pub const LISTEN: &str = "subscriptions/listen";
pub const GET_TASK: &str = "tasks/get";
pub const UPDATE_TASK: &str = "tasks/update";
pub const CANCEL_TASK: &str = "tasks/cancel";
pub const CANCELLED: &str = "notifications/cancelled";

impl Method {
    pub fn named(name: &str) -> Self {
        let named_by = match name {
            CALL_TOOL | "prompts/get" => Some("name"),
            READ_RESOURCE => Some("uri"),
            GET_TASK | UPDATE_TASK | CANCEL_TASK => Some("taskId"),
            _ => None,
        };
        let modern_only = matches!(name, DISCOVER | LISTEN);
        let reads = matches!(name, READ_RESOURCE | "prompts/get");
        let is_list = LISTS.iter().any(|list| list.method == name);
        let safe = modern_only || reads || is_list || matches!(name, GET_TASK | "completion/complete" | "ping");
        let is_plain_text = name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'/');
        Self { is_plain_text, safe, modern_only, takes_input: reads || name == CALL_TOOL, named_by }
    }
}

/// A paginated list.
pub struct List {
    pub method: &'static str,
    /// The result's member that holds the items.
    pub items: &'static str,
    /// The item's member that tells it from the others.
    pub identity: &'static str,
    /// The notification that makes it stale.
    pub changed: &'static str,
    /// The member of a subscription's filter that asks for that notification.
    pub filter: &'static str,
}

pub const TOOLS: List = List {
    method: "tools/list",
    items: "tools",
    identity: "name",
    changed: "notifications/tools/list_changed",
    filter: "toolsListChanged",
};
pub const PROMPTS: List = List {
    method: "prompts/list",
    items: "prompts",
    identity: "name",
    changed: "notifications/prompts/list_changed",
    filter: "promptsListChanged",
};
pub const RESOURCES: List = List {
    method: "resources/list",
    items: "resources",
    identity: "uri",
    changed: "notifications/resources/list_changed",
    filter: "resourcesListChanged",
};
pub const TEMPLATES: List =
    List { method: "resources/templates/list", items: "resourceTemplates", identity: "uriTemplate", ..RESOURCES };
pub static LISTS: [&List; 4] = [&TOOLS, &PROMPTS, &RESOURCES, &TEMPLATES];

pub const RESOURCE_UPDATED: &str = "notifications/resources/updated";
