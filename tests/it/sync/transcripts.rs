//! Sharing a session as a file, in place of a remote.

use super::Team;
use crate::shell::PLAN;

#[test]
fn an_export_imports_with_a_byte_order_mark_in_any_encoding() {
    let Team { asha, bo, .. } = &Team::new("");
    asha.propose("work", PLAN);
    asha.note("naïve 計画 🚀");
    asha.sh("git plan export > ../work.jsonl");

    // Windows PowerShell's `>` also changes the line ends.
    let text = format!("\u{FEFF}{}", asha.read("../work.jsonl")).replace('\n', "\r\n");
    let little_endian = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big_endian = text.encode_utf16().flat_map(u16::to_be_bytes).collect();

    for bytes in [little_endian, big_endian, text.into_bytes()] {
        bo.write("../saved.jsonl", bytes);
        bo.plan(&["import", "../saved.jsonl"]).ok();
        assert_eq!(bo.sessions(), asha.sessions());

        bo.sh("git plan switch --none; git branch -qD plan/work");
    }
}

#[test]
fn bytes_that_are_not_utf8_are_refused_and_not_replaced() {
    let Team { asha, bo, .. } = &Team::new("");
    asha.propose("work", PLAN);
    asha.sh(r#"git plan export | LC_ALL=C sed "s/limiting/$(printf '\377')/g" > ../work.jsonl"#);

    bo.plan(&["import", "../work.jsonl"]).exits(2).says("UTF-8");
    assert_eq!(bo.sessions(), "");
}
