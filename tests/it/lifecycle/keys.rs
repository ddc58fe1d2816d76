//! Every kind of key signs approvals that both we and stock git accept.

use ssh_key::private::Ed25519Keypair;
use ssh_key::public::{KeyData, SkEd25519};
use ssh_key::sha2::{Digest, Sha256};
use ssh_key::{Algorithm, HashAlg, LineEnding, PublicKey, Signature, SshSig};

use crate::shell::{PLAN, Shell};

const VERIFY: &str = r#"echo "asha@example.com $(cat ~/other.pub)" > ~/signers; git -c gpg.ssh.allowedSignersFile=~/signers verify-commit plan/work"#;

#[test]
fn ssh_keys_of_every_kind() {
    for kind in [
        "ed25519",
        "rsa -b 2048",
        "ecdsa -b 256",
        "ecdsa -b 384",
        "ecdsa -b 521",
    ] {
        let shell = Shell::pending(PLAN);

        shell
            .try_sh(&format!(
                "ssh-keygen -q -t {kind} -N '' -f ~/other; cd; git plan init --key other"
            ))
            .ok()
            .says("no passphrase");

        shell.approve().ok();
        assert_eq!(shell.phase(), "executing", "{kind}");

        shell.sh(VERIFY);
    }
}

#[test]
fn a_wrong_passphrase_leaves_the_plan_pending() {
    let shell = Shell::pending(PLAN);
    shell.sh("ssh-keygen -q -t ed25519 -a 1 -N secret -f ~/other; git plan init --key ~/other; printf '#!/bin/sh\necho $TYPED\n' > ~/ask; chmod +x ~/ask");
    let asked = shell
        .env("SSH_ASKPASS", shell.home.join("ask"))
        .env("SSH_ASKPASS_REQUIRE", "force");

    asked
        .env("TYPED", "wrong")
        .refused(&["approve", "--digest", &shell.digest()], 1, "not_signed");
    assert_eq!(shell.phase(), "pending");

    asked.env("TYPED", "secret").approve().ok();
    shell.sh(VERIFY);
}

#[test]
fn a_key_that_only_an_agent_holds() {
    let shell = Shell::pending(PLAN);
    let approve = format!(
        "ssh-add -q ~/other && rm ~/other && git plan init --key ~/other.pub && git plan approve --digest {}",
        shell.digest()
    );

    shell.sh(&format!(
        "ssh-keygen -q -t ed25519 -N '' -f ~/other; ssh-agent sh -c '{approve}'; {VERIFY}"
    ));
    assert_eq!(shell.phase(), "executing");
}

#[test]
fn openpgp_keys_alone_and_in_a_policy() {
    let shell = Shell::pending(PLAN);
    let generate = |who: &str| {
        format!(
            "gpg -q --batch --passphrase '' --quick-generate-key {who}@example.com ed25519 sign"
        )
    };
    let approve = format!("git plan approve --digest {}", shell.digest());
    let asha = generate("asha");
    let eve = generate("eve");

    shell.sh(&format!("trap 'gpgconf --kill all' EXIT; {asha}; {eve}; git plan init --key asha@example.com; {approve}; git verify-commit plan/work"));
    assert_eq!(shell.phase(), "executing");

    for (who, phase) in [("eve", "pending"), ("asha", "executing")] {
        let key = shell.sh(&format!(
            "gpg --export --armor {who}@example.com | sed 's/^/        /'"
        ));
        shell.write(
            ".plans/policy.yml",
            format!("approvers:\n  - name: {who}\n    keys:\n      - |\n        {key}\n"),
        );

        shell.sh("git add .plans; git commit -qm Policy");
        assert_eq!(shell.stranger("ci").phase(), phase);
    }
}

#[test]
fn without_a_key_approve_says_how_to_get_one() {
    let shell = Shell::pending(PLAN).stranger("bo");
    shell.refused(
        &["approve", "--digest", &shell.digest()],
        1,
        "no_approver_key",
    );
    shell.refused(&["init", "--key", "./missing"], 2, "bad_key");
    shell.refused(&["init", "--key", "README.md"], 2, "bad_key");
}

/// No token is at hand, so this does what one does: an ed25519 signature over the application, the
/// flags, a counter and the message. OpenSSH has to accept it too.
fn approve_with_token(shell: &Shell, flags: u8) {
    let pair = Ed25519Keypair::from_seed(&[7; 32]);
    let public = KeyData::SkEd25519(SkEd25519::new(pair.public, "ssh:"));
    shell.write(
        shell.home.join("other.pub"),
        PublicKey::new(public.clone(), "").to_openssh().unwrap(),
    );
    shell.sh("git plan init --key ~/other.pub");
    shell.forge(&shell.message("approve"), "");
    let payload = shell.git(&["cat-file", "commit", "plan/work"]) + "\n";
    let trailer = [flags, 0, 0, 0, 1];
    let message = SshSig::signed_data("git", HashAlg::Sha512, payload.as_bytes()).unwrap();
    let signed = [
        &Sha256::digest("ssh:")[..],
        &trailer,
        &Sha256::digest(message),
    ]
    .concat();
    let raw: Signature = signature::Signer::sign(&pair, &signed);
    let signature =
        Signature::new(Algorithm::SkEd25519, [raw.as_bytes(), &trailer].concat()).unwrap();
    let armored = SshSig::new(public, "git", HashAlg::Sha512, signature)
        .unwrap()
        .to_pem(LineEnding::LF)
        .unwrap();
    shell.write(
        shell.home.join("commit"),
        payload.replacen(
            "\n\n",
            &format!("\ngpgsig {}\n\n", armored.trim().replace('\n', "\n ")),
            1,
        ),
    );
    shell.sh("git branch -f plan/work $(git hash-object -w -t commit ~/commit)");
}

#[test]
fn a_hardware_signature_counts_only_with_presence() {
    let shell = Shell::pending(PLAN);

    approve_with_token(&shell, 0);
    assert!(
        shell.status()["approvals"][0]["reason"]
            .as_str()
            .unwrap()
            .contains("without being touched")
    );

    approve_with_token(&shell, 1);
    assert_eq!(shell.phase(), "executing");
    shell.sh(VERIFY);
}
