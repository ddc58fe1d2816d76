//! Leaves the variables in the user's temporary folder, encrypted for this logon session.
//!
//! On Windows a child inherits the hook's pipes, so the host would wait for a process that kept them.
//! A host that is killed leaves the file behind, but nobody can read it once the user has signed out.

use std::ffi::c_void;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use windows_sys::Win32::Security::Cryptography::{
    CRYPTPROTECTMEMORY_BLOCK_SIZE, CRYPTPROTECTMEMORY_SAME_LOGON, CryptProtectMemory,
    CryptUnprotectMemory,
};

use super::variables::{PREFIX, own_variables};

/// [`CryptProtectMemory`] or [`CryptUnprotectMemory`].
type Cipher = unsafe extern "system" fn(*mut c_void, u32, u32) -> i32;

pub fn leave() -> io::Result<PathBuf> {
    let encrypted = apply(CryptProtectMemory, own_variables())?;

    let mut file = tempfile::Builder::new().prefix(PREFIX).tempfile()?;
    file.write_all(&encrypted)?;
    Ok(file.into_temp_path().keep()?)
}

pub fn take(file: &Path) -> io::Result<Vec<u8>> {
    let encrypted = fs::read(file);
    let _ = fs::remove_file(file);
    apply(CryptUnprotectMemory, encrypted?)
}

#[allow(unsafe_code)]
fn apply(cipher: Cipher, mut bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    // Windows takes whole blocks, and JSON may end with spaces.
    let block = CRYPTPROTECTMEMORY_BLOCK_SIZE as usize;
    bytes.resize(bytes.len().next_multiple_of(block), b' ');
    let length = u32::try_from(bytes.len()).map_err(io::Error::other)?;

    let start = bytes.as_mut_ptr().cast();
    // SAFETY: both ciphers rewrite `length` bytes at `start`, which are those of `bytes`.
    if unsafe { cipher(start, length, CRYPTPROTECTMEMORY_SAME_LOGON) } == 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(bytes)
}
