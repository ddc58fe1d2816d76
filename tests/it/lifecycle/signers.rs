//! The ways in which people really keep their keys.

use crate::shell::{PLAN, Shell};

/// Like a password manager's signer, it signs only with the key that it holds, `~/vault/key`.
const PASSWORD_MANAGER: &str = r#"#!/bin/sh
while [ "$1" != -f ]; do shift; done
[ "$(cut -d' ' -f2 "$2")" = "$(cut -d' ' -f2 ~/vault/key.pub)" ] || { echo 'not in the vault' >&2; exit 1; }
for payload; do :; done
exec ssh-keygen -Y sign -n git -f ~/vault/key "$payload"
"#;

fn install_password_manager(shell: &Shell, scope: &str) {
    shell.write(shell.home.join("vault/sign"), PASSWORD_MANAGER);
    shell.sh("chmod +x ~/vault/sign; ssh-keygen -q -t ed25519 -N '' -f ~/vault/key");
    shell.sh(&format!("git config {scope} gpg.ssh.program ~/vault/sign"));
}

/// Makes `~/key-cert.pub`, by the authority `authority`.
fn certify(shell: &Shell, authority: &str) {
    shell.sh("[ -e ~/ca ] || ssh-keygen -q -t ed25519 -N '' -f ~/ca");
    shell.sh(&format!(
        "ssh-keygen -q -s {authority} -I asha -n asha ~/key.pub"
    ));
}

fn carries_certificate(shell: &Shell) -> bool {
    let decode = "git cat-file commit plan/work | sed -n '/BEGIN SSH/,/END SSH/p' | grep -v -e ----- | base64 -di";
    shell.try_sh(decode).ok().stdout.contains("-cert-v01@")
}

#[test]
fn a_comment_is_no_part_of_a_key() {
    let asha = Shell::repo();
    asha.commit_policy(&[("asha", &asha)], "");
    asha.sh("ssh-keygen -q -c -C laptop -f ~/key");
    assert!(asha.public_key().ends_with("laptop"));

    let report = asha.plan(&["doctor"]).says("no passphrase").stdout;

    assert!(!report.contains("does not list your key"), "{report}");
}

#[test]
fn two_exports_of_an_openpgp_key_are_one_key() {
    let asha = Shell::repo();
    asha.commit_policy(&[("asha", &asha)], "");
    asha.sh("trap 'gpgconf --kill all' EXIT
        gpg -q --batch --passphrase '' --quick-generate-key bo@example.com rsa2048 sign
        gpg -q --batch --passphrase '' --quick-generate-key cy@example.com ed25519 sign
        gpg --export --armor bo@example.com > ~/before
        gpg -q --batch --quick-add-uid bo@example.com bo@work.example.com
        gpg --export --armor --comment 'At work' bo@example.com > ~/after
        gpg --export --armor cy@example.com > ~/other
        git plan approver add bo --key ~/before");

    asha.try_sh("git plan approver add cy --key ~/after")
        .exits(2)
        .says("bo already has that key");
    asha.sh("git plan approver add cy --key ~/other");
}

#[test]
fn a_key_file_signs_although_a_password_manager_is_set_up() {
    for key in ["~/key", "~/key.pub"] {
        let shell = Shell::pending(PLAN);
        install_password_manager(&shell, "--global");
        shell.sh(&format!("git plan init --key {key}"));

        shell.approve().ok();

        assert_eq!(shell.phase(), "executing", "{key}");
    }
}

#[test]
fn a_key_in_a_password_manager_signs_through_it() {
    for key in ["~/lone.pub", "\"$(cat ~/lone.pub)\""] {
        let shell = Shell::pending(PLAN);
        install_password_manager(&shell, "--global");
        shell.sh(&format!(
            "cp ~/vault/key.pub ~/lone.pub; git plan init --key {key}"
        ));

        shell.approve().ok();

        assert_eq!(shell.phase(), "executing", "{key}");
    }
}

#[test]
fn a_repository_cannot_choose_the_signing_program() {
    let shell = Shell::pending(PLAN);
    install_password_manager(&shell, "--local");
    shell.sh("cp ~/vault/key.pub ~/lone.pub; git plan init --key ~/lone.pub");

    shell.refused(&["approve", "--digest", &shell.digest()], 1, "not_signed");
}

#[test]
fn a_certificate_file_signs_as_its_key() {
    let shell = Shell::pending(PLAN);
    certify(&shell, "~/ca");
    install_password_manager(&shell, "--global");
    shell.sh("git config --global plan.approverKey ~/key-cert.pub");

    shell.approve().ok();

    assert_eq!(shell.phase(), "executing");
    assert!(!carries_certificate(&shell));
}

#[test]
fn a_certificate_that_an_agent_holds_signs() {
    for key in ["~/key-cert.pub", "\"$(cat ~/key-cert.pub)\""] {
        let shell = Shell::pending(PLAN);
        certify(&shell, "~/ca");
        let digest = shell.digest();

        shell.sh(&format!(
            "ssh-agent sh -ec 'ssh-add -q ~/key; rm ~/key; git plan init --key {key}; git plan approve --digest {digest}'"
        ));

        assert_eq!(shell.phase(), "executing", "{key}");
        assert!(carries_certificate(&shell));
    }
}

#[test]
fn adding_a_certificate_lists_its_key() {
    let asha = Shell::repo();
    asha.commit_policy(&[("asha", &asha)], "");
    let bo = asha.person("bo");
    certify(&bo, "~/ca");

    bo.sh("git plan approver add bo --key ~/key-cert.pub");

    let policy = asha.read(".plans/policy.yml");
    assert!(policy.contains(&bo.public_key()), "{policy}");
    assert!(!policy.contains("-cert-"), "{policy}");
}

#[test]
fn a_certificate_grants_nothing_that_its_key_lacks() {
    let asha = Shell::repo();
    asha.commit_policy(&[("asha", &asha)], "");
    asha.propose("work", PLAN);
    let approval = asha.message("approve");

    // Even with an approver as its authority, and her name as its principal.
    let eve = asha.person("eve");
    certify(&eve, "~/../home-asha/key");
    eve.forge(&approval, "-S$HOME/key-cert.pub");
    assert!(carries_certificate(&asha));
    assert_eq!(asha.phase(), "pending");

    certify(&asha, "~/ca");
    asha.forge(&approval, "-S$HOME/key-cert.pub");
    assert!(carries_certificate(&asha));
    assert_eq!(asha.phase(), "executing");
}

#[test]
fn git_verifies_an_approval_by_the_solo_key() {
    let shell = Shell::executing(PLAN);
    shell.try_sh("git verify-commit plan/work").exits(1);

    shell.plan(&["approver", "signers"]).ok();

    shell
        .try_sh("git verify-commit plan/work")
        .ok()
        .says("Good \"git\" signature for asha@example.com");
}

#[test]
fn git_verifies_approvals_by_the_policy_as_it_changes() {
    let asha = Shell::repo();
    let bo = asha.person("bo");
    asha.commit_policy(&[("asha", &asha)], "");
    asha.propose("work", PLAN);
    bo.forge(&bo.message("approve"), "-S$HOME/key");

    asha.plan(&["approver", "signers"]).ok();
    asha.try_sh("git verify-commit plan/work").exits(1);

    asha.commit_policy(&[("asha", &asha), ("Bo \"B\", Jr*", &bo)], "");
    asha.plan(&["approver", "signers"]).ok();
    asha.try_sh("git verify-commit plan/work")
        .ok()
        .says("signature for Bo__B___Jr_ with");
}

#[test]
fn the_users_own_allowed_signers_stay() {
    let shell = Shell::executing(PLAN);
    shell.sh("echo '# Mine' > ~/mine; git config --global gpg.ssh.allowedSignersFile ~/mine");

    let written = shell.json(&["approver", "signers"]);

    assert_eq!(written["in_use"], false);
    assert_eq!(
        shell.sh("cat $(git config gpg.ssh.allowedSignersFile)"),
        "# Mine"
    );
    let setting = format!(
        "gpg.ssh.allowedSignersFile={}",
        written["file"].as_str().unwrap()
    );
    shell.git(&["-c", &setting, "verify-commit", "plan/work"]);
}

#[test]
fn the_allowed_signers_file_grants_nothing() {
    let asha = Shell::pending(PLAN);
    asha.plan(&["approver", "signers"]).ok();

    let eve = asha.person("eve");
    eve.sh(r#"echo "eve $(cat ~/key.pub)" >> "$(git config gpg.ssh.allowedSignersFile)""#);
    eve.forge(&asha.message("approve"), "-S$HOME/key");

    asha.sh("git verify-commit plan/work");
    assert_eq!(asha.phase(), "pending");
}
