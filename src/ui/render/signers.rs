//! The allowed-signers file, and how to have git use it.

use super::Look;
use crate::base::text::{counted, printable};
use crate::ops::team::AllowedSigners;

pub fn written(look: &Look, signers: &AllowedSigners) -> String {
    let file = signers.file.to_string_lossy();
    let wrote = format!(
        "Wrote {} to {}.\n",
        counted(signers.keys, "SSH key"),
        printable(&file)
    );
    if signers.in_use {
        return wrote + &look.next("git verify-commit COMMIT");
    }

    let kept = "Your own gpg.ssh.allowedSignersFile stays as it is, so name this one.\n";
    wrote + kept + &look.next("git -c gpg.ssh.allowedSignersFile=FILE verify-commit COMMIT")
}
