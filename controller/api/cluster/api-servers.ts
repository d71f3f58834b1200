/** The versions with which the API servers have lately answered, or why they have not. */
export type ServerVersions = { kind: "answered"; versions: readonly string[] } | { kind: "unknown"; message: string };

/** An API that someone has used since the server started, and that a later release removes. */
export type DeprecatedApi = { apiVersion: string; resource: string; removedIn: string };
