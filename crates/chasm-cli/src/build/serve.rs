//! `chasm build --serve`: shows a game for the web to this machine's browser.

use std::net::{Ipv4Addr, TcpListener};
use std::ops::Range;

use chasm_player::print;
use tiny_http::{Header, Method, Request, Response, Server};

/// A browser keeps saves by the port, so the first that is free is taken and not any.
const PORTS: Range<u16> = 8460..8560;

/// Goes on until the process is ended. An error is a finished sentence.
pub fn serve(files: &[(&str, Vec<u8>)]) -> Result<(), String> {
    let failed = |error: &dyn std::fmt::Display| format!("cannot serve the game: {error}");
    let addresses: Vec<_> = PORTS.map(|port| (Ipv4Addr::LOCALHOST, port).into()).collect();
    let listener = TcpListener::bind(&addresses[..]).map_err(|error| failed(&error))?;
    let server = Server::from_listener(listener, None).map_err(|error| failed(&error))?;
    print(&format!("Play it at http://{}/ and stop with Ctrl-C\n", server.server_addr()));
    // Each has a thread, so that a download that stalls holds up no other.
    std::thread::scope(|scope| {
        server.incoming_requests().for_each(|request| _ = scope.spawn(|| answer(request, files)))
    });
    Err(failed(&"no more connections are accepted"))
}

fn answer(request: Request, files: &[(&str, Vec<u8>)]) -> std::io::Result<()> {
    // Another site could have its own name lead here, and then read the game.
    let host = request.headers().iter().find(|header| header.field.equiv("Host"));
    let is_local =
        host.is_some_and(|host| matches!(host.value.as_str().split(':').next(), Some("127.0.0.1" | "localhost")));
    let wanted = match request.url().split('?').next().and_then(|path| path.strip_prefix('/')) {
        Some("") => Some("index.html"),
        name => name,
    };
    let (status, kind, contents): (_, _, &[u8]) = match files.iter().find(|(name, _)| Some(*name) == wanted) {
        _ if !is_local => (403, "text/plain", b"Use the address that chasm gave.\n"),
        _ if !matches!(request.method(), Method::Get | Method::Head) => (405, "text/plain", b""),
        Some((name, contents)) => (200, media_type(name), contents),
        None => (404, "text/plain", b"The game has no such file.\n"),
    };
    let headers = [("Content-Type", kind), ("Cache-Control", "no-cache")];
    let headers = headers.into_iter().filter_map(|(field, value)| Header::from_bytes(field, value).ok()).collect();
    request.respond(Response::new(status.into(), headers, contents, Some(contents.len()), None))
}

fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("txt") => "text/plain; charset=utf-8",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    }
}
