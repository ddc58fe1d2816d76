//! Checks a commit's signature against the trusted keys and nothing else: no setting of git's, no
//! allowed-signers file and no signing program has a say.

use ssh_key::{Algorithm, HashAlg, SshSig};

use crate::base::error::Result;
use crate::model::policy::{Key, Trust};
use crate::model::session::Verdict;
use crate::system::process::keys;

/// A commit's signature, and the bytes that it covers.
pub struct Signature {
    pub armored: Vec<u8>,
    pub payload: Vec<u8>,
}

/// Whom an approval by `author` counts for. `login` is whom it says a delegate signed it for.
pub fn judge(
    trust: &Trust,
    signature: Option<&Signature>,
    author: &str,
    login: Option<&str>,
) -> Result<Verdict> {
    let untrusted = |reason: &str| Ok(Verdict::Untrusted(reason.to_owned()));
    let Some(signature) = signature else {
        return untrusted("it is not signed");
    };
    let candidates = match trust.candidates(author, login) {
        Ok(candidates) => candidates,
        Err(reason) => return untrusted(&reason),
    };
    let stranger = match (trust, login) {
        (Trust::Solo(_), _) => "is not the approver key (plan.approverKey)",
        (_, Some(_)) => "is not a delegate's in the policy",
        (_, None) => "is not in the policy",
    };
    if signature
        .armored
        .starts_with(b"-----BEGIN PGP SIGNATURE-----")
    {
        return match openpgp_signer(&candidates, signature)? {
            Some(name) => Ok(Verdict::Trusted(name.to_owned())),
            None => untrusted(&format!(
                "its OpenPGP signature is not valid, or its key {stranger}"
            )),
        };
    }
    let Ok(ssh) = SshSig::from_pem(&signature.armored).and_then(without_certificate) else {
        return untrusted("its signature is neither SSH nor OpenPGP");
    };
    let signer = candidates.iter().find_map(|(key, name)| match key {
        Key::Ssh(key) if key.key_data() == ssh.public_key() => Some((key, name)),
        _ => None,
    });
    match signer {
        None => untrusted(&format!(
            "its key {} {stranger}",
            ssh.public_key().fingerprint(HashAlg::Sha256)
        )),
        Some((key, _)) if key.verify("git", &signature.payload, &ssh).is_err() => {
            untrusted("its signature does not match the commit")
        }
        Some(_) if lacks_presence(&ssh) => {
            untrusted("its hardware key signed without being touched")
        }
        Some((_, name)) => Ok(Verdict::Trusted((*name).to_owned())),
    }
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

fn openpgp_signer<'a>(
    candidates: &[(&Key, &'a str)],
    signature: &Signature,
) -> Result<Option<&'a str>> {
    for (key, name) in candidates {
        let armored = match key {
            Key::Ssh(_) => continue,
            Key::OpenPgp(armored) => armored.clone(),
            Key::Keyring(fingerprint) => keys::export_openpgp_key(fingerprint)?,
        };
        if keys::openpgp_signed(&armored, &signature.armored, &signature.payload)? {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

/// A hardware key's signature ends in a flags byte, whose lowest bit is presence, and a four-byte counter.
fn lacks_presence(signature: &SshSig) -> bool {
    let is_hardware = matches!(
        signature.public_key().algorithm(),
        Algorithm::SkEd25519 | Algorithm::SkEcdsaSha2NistP256
    );
    is_hardware
        && signature
            .signature_bytes()
            .iter()
            .rev()
            .nth(4)
            .is_none_or(|flags| flags & 1 == 0)
}
