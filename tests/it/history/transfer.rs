use serde_json::{Value, json};

use crate::shell::{PLAN, Run, Shell};

const HEADER: &str =
    r#"{"type":"session","version":3,"id":"s","timestamp":"2027-01-01T00:00:00Z","cwd":"/x"}"#;

/// A transcript in which each entry follows the one before, unless it names its parent.
fn transcript(entries: &[Value]) -> String {
    let line = |(index, entry): (usize, &Value)| {
        let mut line = json!({"id": format!("e{index}"), "parentId": index.checked_sub(1).map(|parent| format!("e{parent}"))});
        line.as_object_mut()
            .unwrap()
            .extend(entry.as_object().unwrap().clone());
        format!("{line}\n")
    };
    format!(
        "{HEADER}\n{}",
        entries.iter().enumerate().map(line).collect::<String>()
    )
}

fn mode(mode: &str) -> Value {
    json!({"type": "collaboration_mode_change", "mode": mode})
}

fn plan(id: &str) -> Value {
    json!({"type": "plan", "plan": {"id": id, "title": "Theirs", "markdown": "Do it."}})
}

fn resolve(id: &str, resolution: &str) -> Value {
    json!({"type": "plan_resolution", "planId": id, "resolution": resolution})
}

fn say(role: &str, text: &str) -> Value {
    json!({"type": "message", "message": {"role": role, "content": [{"type": "text", "text": text}]}})
}

fn import(shell: &Shell, text: &str) -> Run {
    shell.write("../in.jsonl", text);
    shell.plan(&["import", "../in.jsonl", "--json"])
}

fn clone_of(shell: &Shell) -> Shell {
    shell.git(&[
        "clone",
        "-q",
        "--no-local",
        "--single-branch",
        ".",
        "../clone",
    ]);
    shell.cd("../clone")
}

#[test]
fn a_round_trip_rebuilds_the_very_commits() {
    let shell = Shell::pending(PLAN);
    shell.suggest("echo More. >> .plans/add*; mkdir -p a/b; printf '\\377' > a/b/binary");
    shell.sh("git commit -q --allow-empty -m Later; git switch -q plan/work; git merge -q --no-edit main; git switch -q main");
    shell.approve().ok();
    shell.sh("git plan fork side --at '~1'; git plan reject; git plan switch work; git plan note --role assistant Hi");
    let exported = shell.plan(&["export", "--all"]).ok().stdout;
    let clone = clone_of(&shell);

    for _ in 0..2 {
        assert_eq!(
            import(&clone, &exported).ok().json()["sessions"],
            json!(["work", "side"])
        );
    }

    assert_eq!(
        clone.git(&["for-each-ref", "refs/heads/plan"]),
        shell.git(&["for-each-ref", "refs/heads/plan"])
    );
    assert_eq!(clone.json(&["switch", "work"]), shell.status());
    clone.git(&["fsck", "--strict"]);
}

#[test]
fn the_shared_types_stand_alone_but_grant_nothing() {
    let shell = Shell::executing(PLAN);
    let strip = |line: &str| {
        let mut entry: Value = serde_json::from_str(line).unwrap();
        entry.as_object_mut().unwrap().remove("git");
        entry
    };
    let entries: Vec<_> = shell.plan(&["export"]).stdout.lines().map(strip).collect();

    let types: Vec<_> = entries
        .iter()
        .map(|entry| entry["type"].as_str().unwrap())
        .collect();
    assert_eq!(
        types,
        [
            "session",
            "git_plan",
            "collaboration_mode_change",
            "plan",
            "plan_resolution",
            "collaboration_mode_change"
        ]
    );

    let clone = clone_of(&shell);
    import(
        &clone,
        &entries
            .iter()
            .map(|entry| format!("{entry}\n"))
            .collect::<String>(),
    )
    .ok();
    assert_eq!(clone.phase(), "pending");
}

#[test]
fn without_the_base_the_text_arrives_and_the_signatures_do_not() {
    let shell = Shell::executing(PLAN);
    shell.sh("git init -q ../other; cd ../other; git config commit.gpgSign true; git config gpg.format ssh; git config user.signingKey ~/key");

    let other = shell.cd("../other");
    assert_eq!(
        import(&other, &shell.plan(&["export"]).stdout).ok().json()["rebuilt"],
        4
    );
    assert_eq!(other.phase(), "pending");
    assert_eq!(other.plan(&["show", "--raw"]).stdout, PLAN);
}

#[test]
fn an_edited_export_is_refused() {
    let shell = Shell::executing(PLAN);
    let exported = shell.plan(&["export"]).stdout;
    let clone = clone_of(&shell);

    for edited in [
        exported.replace("test -f", "rm -rf"),
        exported.replacen("test -f", "rm -rf", 1),
    ] {
        import(&clone, &edited).exits(2).says("line 4");
    }

    assert_eq!(clone.git(&["for-each-ref", "refs/heads/plan"]), "");
}

#[test]
fn an_unsigned_implement_is_never_authority() {
    let shell = Shell::repo();
    // Not even when every commit is signed with a key that counts.
    shell.sh("git config commit.gpgSign true; git config gpg.format ssh; git config user.signingKey ~/key");
    let mut entries = vec![
        mode("plan"),
        plan("Plan #1"),
        resolve("Plan #1", "implement"),
        mode("default"),
    ];
    import(&shell, &transcript(&entries)).ok();

    let status = shell.status();
    assert_eq!(status["phase"], "pending", "{status}");
    assert!(
        status["plan"]["id"]
            .as_str()
            .unwrap()
            .starts_with("plan-1-"),
        "{status}"
    );

    shell.plan(&["switch", "--none"]).ok();
    entries.push(say("user", "Go"));
    import(&shell, &transcript(&entries)).ok();
    assert_eq!(shell.phase(), "idle");
    assert_eq!(shell.status()["last"]["outcome"], "unauthorised");
}

#[test]
fn each_leaf_is_a_session_and_other_types_keep_the_chain_whole() {
    let shell = Shell::repo();
    let mut fork = json!({"type": "compaction", "summary": "Short"});
    fork["parentId"] = "e1".into();
    let entries = [
        say("user", "One"),
        json!({"type": "model_change", "git": 5}),
        say("toolResult", "x"),
        say("assistant", "Two"),
        fork,
    ];
    shell.write(
        "../in.jsonl",
        format!("\u{FEFF}{}\r\n", transcript(&entries).replace('\n', "\r\n")),
    );

    let imported = shell.json(&["--session", "theirs", "import", "../in.jsonl"]);
    assert_eq!(imported["sessions"], json!(["theirs", "theirs-2"]));
    assert_eq!(imported["skipped"], 2);
    assert_eq!(
        shell.plan(&["--session", "theirs", "summary"]).stdout,
        "user: One\n\nassistant: Two\n"
    );
    assert_eq!(
        shell.json(&["--session", "theirs-2", "context"])["summary"],
        "Short"
    );
}

#[test]
fn each_refusal_names_its_line_and_leaves_no_ref() {
    let shell = Shell::repo();
    let after =
        |entries: &[Value]| transcript(&[&[say("user", "Fine"), mode("plan")], entries].concat());
    let with = |key: &str, value: &str| json!({"type": "label", key: value});
    let blank = json!({"type": "plan", "plan": {"id": "p", "title": "T", "markdown": " "}});

    for (text, line, cause) in [
        (after(&[]) + "{oops\n", 4, "not JSON"),
        (after(&[]) + "\n[1]\n", 5, "not a JSON object"),
        (after(&[with("id", "e0")]), 4, "repeats"),
        (
            after(&[with("parentId", "nobody")]),
            4,
            "\"nobody\" is on no earlier line",
        ),
        (after(&[blank]), 4, "plan is not valid"),
        (after(&[mode("default"), plan("p")]), 5, "outside plan mode"),
        (
            after(&[plan("p"), mode("default")]),
            5,
            "with a plan pending",
        ),
        (
            after(&[
                plan("p"),
                resolve("p", "implement"),
                mode("default"),
                mode("plan"),
            ]),
            7,
            "a continuation waits",
        ),
        (
            after(&[plan("p"), resolve("q", "discard")]),
            5,
            "not the pending one",
        ),
        (after(&[say("user", "\u{202E}")]), 4, "U+202E"),
        (
            after(&[]).replace("\"version\":3", "\"version\":4"),
            1,
            "version is 4",
        ),
    ] {
        let error = import(&shell, &text).exits(2).json()["error"]["message"]
            .as_str()
            .unwrap()
            .to_owned();
        assert!(
            error.contains(&format!("in.jsonl: line {line},")),
            "{error}"
        );
        assert!(error.contains(cause), "{error}");
    }

    assert_eq!(
        shell.git(&["for-each-ref", "--format=%(refname)"]),
        "refs/heads/main"
    );
}
