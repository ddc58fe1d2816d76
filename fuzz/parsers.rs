//! Feeds any bytes to the parser that `PARSER` names. None may panic, and what one accepts must hold.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use git_plan::internals::{
    Draft, HOSTS, HookEvent, Plan, PlanObject, Policy, ShellContext, Title, Transcript, Trigger,
    effects, from_host, message, todo,
};

static PARSER: LazyLock<String> =
    LazyLock::new(|| std::env::var("PARSER").expect("PARSER is not set"));

// The shell parser's own panics are caught, and deny. One that escapes still ends the run.
libfuzzer_sys::fuzz_target!(init: if *PARSER == "shell" { std::panic::set_hook(Box::new(|_| ())) }, |bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    match PARSER.as_str() {
        "plan" => plan(&text),
        "import" => from_host(&text).into_iter().for_each(|imported| drop(stored(&imported.draft))),
        "trailers" => trailers(&text),
        "jsonl" => {
            let mut transcript = Transcript::default();
            let _ = bytes.split_inclusive(|&byte| byte == b'\n').try_for_each(|line| transcript.push(line));
        }
        "policy" => assert!(Policy::parse(bytes).into_iter().all(|policy| policy.quorum > 0)),
        "todos" => todo::from_file(bytes).into_iter().for_each(|list| assert_eq!(todo::from_file(todo::to_file(&list).as_bytes()), Ok(list))),
        "hook" => hook(bytes),
        "shell" => drop(effects(&text, ShellContext { dir: Path::new("/repo"), home: None, markers: &["AGENT"], read_only: &[] })),
        other => panic!("there is no parser named {other}"),
    }
});

/// A draft that was accepted can be stored, with its body as it was.
fn stored(draft: &Draft) -> Plan {
    let plan = draft
        .seal(&"p".parse().expect("a valid id"), &Title::nearest("T"))
        .expect("an accepted draft is stored");
    assert_eq!(plan.body(), draft.body());
    plan
}

fn plan(text: &str) {
    let Ok(draft) = Draft::parse(text) else {
        return;
    };
    let object = PlanObject::from(stored(&draft).draft());
    if let Ok(again) = object.to_draft() {
        // The first conversion may take a step's own number off its description.
        let object = PlanObject::from(&again);
        let again = object.to_draft().unwrap();
        assert_eq!(PlanObject::from(&again).steps, object.steps);
    }
}

fn trailers(text: &str) {
    if let Ok(Some(event)) = message::read(text) {
        assert_eq!(message::kind(text), Some(event.kind()));
        let again = message::read(&message::write(&event, "T")).expect("what we write, we read");
        assert_eq!(
            again.as_ref().map(|again| (again.kind(), again.target())),
            Some((event.kind(), event.target()))
        );
    }
}

fn hook(bytes: &[u8]) {
    for &host in HOSTS {
        if let Ok(event) = HookEvent::parse(host, bytes, Path::new("/repo"))
            && let Some(Trigger::BeforeTool(tool)) = event.trigger
        {
            let _ = tool.act();
        }
    }
}
