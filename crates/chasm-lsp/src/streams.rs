//! Messages on standard input and output. The library's own reader gives up at the first one that it cannot parse.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{Connection, ErrorCode, Message, RequestId};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

const LENGTH_HEADER: &str = "content-length:";

/// What can be told of a message without reading the strings inside it.
#[derive(Deserialize)]
struct Envelope {
    id: Option<serde_json::Value>,
    method: Option<IgnoredAny>,
    error: Option<IgnoredAny>,
}

pub fn connect(serve: impl FnOnce(Connection) -> Result<(), String>) -> Result<(), String> {
    let (server, Connection { sender, receiver }) = Connection::memory();
    // Nothing waits for this one, since the editor may keep its end open after `exit`.
    std::thread::spawn(move || {
        while let Ok(Some(body)) = next_body(&mut io::stdin().lock()) {
            if understand(&body).is_some_and(|message| sender.send(message).is_err()) {
                break;
            }
        }
    });
    let writer = std::thread::spawn(move || receiver.iter().try_for_each(|one| one.write(&mut io::stdout().lock())));
    let outcome = serve(server);
    let written = writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    written.map_err(|error| format!("cannot talk to the editor: {error}")).and(outcome)
}

/// Nothing at the end of the input. A debugger's messages are framed in the same way.
pub fn next_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let (mut length, mut has_headers) = (None, false);
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        // After a length that was too short, the rest of that message stands before the next header.
        if let Some((_, number)) = line.rsplit_once(LENGTH_HEADER) {
            length = number.trim().parse::<u64>().ok();
        }
        if line.is_empty() && has_headers {
            let mut body = Vec::new();
            return input.take(length.unwrap_or(0)).read_to_end(&mut body).map(|_| Some(body));
        }
        has_headers |= !line.is_empty();
    }
}

/// Answers what is not a message with an error.
fn understand(body: &[u8]) -> Option<Message> {
    let text = String::from_utf8_lossy(body);
    let envelope = serde_json::from_str::<Envelope>(&text).ok();
    let id = envelope.as_ref().filter(|envelope| envelope.method.is_some()).and_then(|envelope| envelope.id.clone());
    let refuse = |code, cause: String| refuse(id.clone().and_then(|id| serde_json::from_value(id).ok()), code, &cause);
    match serde_json::from_slice(body).map(serde_json::from_value) {
        Ok(Ok(Message::Notification(_))) if id.is_some() => {
            refuse(ErrorCode::InvalidRequest, "a request's id is a string or an integer of 32 bits".into());
        }
        Ok(Ok(message)) => return Some(message),
        // To answer the editor's own complaint could go on for ever.
        Ok(Err(_)) if envelope.is_some_and(|envelope| envelope.error.is_some()) => {}
        Ok(Err(_)) => refuse(ErrorCode::InvalidRequest, "this is not a request, a response or a notification".into()),
        Err(error) => {
            refuse(ErrorCode::ParseError, format!("the message cannot be read as JSON: {error}"));
            // If an edit were dropped, every later one would land in the wrong place.
            let mended = serde_json::from_str(&without_lone_surrogates(&text)).ok();
            return mended.filter(|message| matches!(message, Message::Notification(_)));
        }
    }
    None
}

/// The library's response cannot be without an id.
fn refuse(id: Option<RequestId>, code: ErrorCode, message: &str) {
    let body = json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": message } }).to_string();
    let mut output = io::stdout().lock();
    _ = write!(output, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| output.flush());
}

/// Each becomes the replacement character, which is as long in the editor's count.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::new(), json);
    while let Some(start) = rest.find('\\') {
        mended += &rest[..start];
        rest = &rest[start..];
        let (length, is_lone) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, false),
            (Some(0xd800..0xe000), _) => (6, true),
            _ => (if rest.starts_with("\\\\") { 2 } else { 1 }, false),
        };
        mended += if is_lone { "\\ufffd" } else { &rest[..length] };
        rest = &rest[length..];
    }
    mended + rest
}
