//! Checks a commit's signature against the trusted keys and nothing else: no setting of git's, no
//! allowed-signers file and no signing program has a say.

use ssh_key::{Algorithm, HashAlg, SshSig};

use crate::base::error::Result;
use crate::model::policy::{Key, Trust};
use crate::model::session::Verdict;
use crate::system::process::keys;

const OPENPGP_HEADER: &[u8] = b"-----BEGIN PGP SIGNATURE-----";

/// A commit's signature, and the bytes that it covers.
#[derive(Clone)]
pub struct Signature {
    pub armored: Vec<u8>,
    pub payload: Vec<u8>,
}

/// A key that could count, and the name of the approver that it would count for.
type Candidate<'a> = (&'a Key, &'a str);

/// Whom an approval by `author` counts for. `login` is whom it says a delegate signed it for.
pub fn judge(
    trust: &Trust,
    signature: Option<&Signature>,
    author: &str,
    login: Option<&str>,
) -> Result<Verdict> {
    let Some(signature) = signature else {
        return Ok(untrusted("it is not signed"));
    };
    let candidates = match trust.candidates(author, login) {
        Ok(candidates) => candidates,
        Err(reason) => return Ok(untrusted(&reason)),
    };

    let unknown_key = match (trust, login) {
        (Trust::Solo(_), _) => "is not the approver key (plan.approverKey)",
        (_, Some(_)) => "is not a delegate's in the policy",
        (_, None) => "is not in the policy",
    };
    if signature.armored.starts_with(OPENPGP_HEADER) {
        judge_openpgp(signature, &candidates, unknown_key)
    } else {
        Ok(judge_ssh(signature, &candidates, unknown_key))
    }
}

/// `unknown_key` is what to say of a key that is no candidate's.
fn judge_ssh(signature: &Signature, candidates: &[Candidate], unknown_key: &str) -> Verdict {
    let Ok(ssh) = SshSig::from_pem(&signature.armored).and_then(without_certificate) else {
        return untrusted("its signature is neither SSH nor OpenPGP");
    };

    let signer = candidates.iter().find_map(|&(key, name)| match key {
        Key::Ssh(key) if key.key_data() == ssh.public_key() => Some((key, name)),
        _ => None,
    });
    let Some((key, name)) = signer else {
        let fingerprint = ssh.public_key().fingerprint(HashAlg::Sha256);
        return untrusted(&format!("its key {fingerprint} {unknown_key}"));
    };

    if key.verify("git", &signature.payload, &ssh).is_err() {
        return untrusted("its signature does not match the commit");
    }
    if lacks_presence(&ssh) {
        return untrusted("its hardware key signed without being touched");
    }
    Verdict::Trusted(name.to_owned())
}

fn judge_openpgp(
    signature: &Signature,
    candidates: &[Candidate],
    unknown_key: &str,
) -> Result<Verdict> {
    for &(key, name) in candidates {
        let armored = match key {
            Key::Ssh(_) => continue,
            Key::OpenPgp(armored) => armored.clone(),
            Key::Keyring(fingerprint) => keys::export_openpgp_key(fingerprint)?,
        };
        if keys::openpgp_signed(&armored, &signature.armored, &signature.payload)? {
            return Ok(Verdict::Trusted(name.to_owned()));
        }
    }

    let reason = format!("its OpenPGP signature is not valid, or its key {unknown_key}");
    Ok(untrusted(&reason))
}

fn untrusted(reason: &str) -> Verdict {
    Verdict::Untrusted(reason.to_owned())
}

/// The same signature, as one by the key that its certificate certifies. The certificate's authority,
/// principals and dates count for nothing.
fn without_certificate(signature: SshSig) -> ssh_key::Result<SshSig> {
    let Some(certificate) = signature.public_key().certificate() else {
        return Ok(signature);
    };
    SshSig::new(
        certificate.public_key().clone(),
        signature.namespace(),
        signature.hash_alg(),
        signature.signature().clone(),
    )
}

/// Whether a hardware key made `signature` without being touched.
fn lacks_presence(signature: &SshSig) -> bool {
    let is_hardware = matches!(
        signature.public_key().algorithm(),
        Algorithm::SkEd25519 | Algorithm::SkEcdsaSha2NistP256
    );

    // Its signature ends in a flags byte, whose lowest bit is presence, and a four-byte counter.
    let flags = signature.signature_bytes().iter().rev().nth(4);
    is_hardware && flags.is_none_or(|flags| flags & 1 == 0)
}
