//! Just enough of OpenPGP's format (RFC 9580) to tell that two exports are of one key.
//! Checking a signature is left to gpg.

use ssh_key::encoding::base64::{Base64, Encoding};

const PRIMARY_KEY: u8 = 6;

struct Packet<'a> {
    tag: u8,
    body: &'a [u8],
}

/// False if either cannot be read.
pub(super) fn have_same_primary_keys(one: &str, other: &str) -> bool {
    primary_keys(one).is_some_and(|keys| !keys.is_empty() && Some(keys) == primary_keys(other))
}

fn primary_keys(armored: &str) -> Option<Vec<Vec<u8>>> {
    let bytes = without_armor(armored)?;
    let mut rest = bytes.as_slice();

    let mut keys = Vec::new();
    while !rest.is_empty() {
        let packet = take_packet(&mut rest)?;
        if packet.tag == PRIMARY_KEY {
            keys.push(packet.body.to_vec());
        }
    }
    Some(keys)
}

/// Leaves out the first and last lines, the headers and the checksum.
fn without_armor(armored: &str) -> Option<Vec<u8>> {
    let base64: String = armored
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with(['-', '=']) && !line.contains(':'))
        .collect();
    Base64::decode_vec(&base64).ok()
}

fn take_packet<'a>(bytes: &mut &'a [u8]) -> Option<Packet<'a>> {
    let header = *bytes.split_off_first()?;
    let is_legacy = header & 0x40 == 0;

    let tag = if is_legacy {
        (header >> 2) & 0x0f
    } else {
        header & 0x3f
    };
    let length = if is_legacy {
        take_number(bytes, 1 << (header & 0x03))?
    } else {
        match take_number(bytes, 1)? {
            length @ ..192 => length,
            high @ 192..224 => ((high - 192) << 8) + take_number(bytes, 1)? + 192,
            255 => take_number(bytes, 4)?,
            // A length in parts, which no packet of a key may have.
            _ => return None,
        }
    };

    let body = bytes.split_off(..length)?;
    Some(Packet { tag, body })
}

/// A big-endian number of `size` bytes.
fn take_number(bytes: &mut &[u8], size: usize) -> Option<usize> {
    let digits = bytes.split_off(..size)?;
    Some(
        digits
            .iter()
            .fold(0, |number, &digit| (number << 8) | usize::from(digit)),
    )
}
