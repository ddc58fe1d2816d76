//! Making files and folders in the git directory with the modes that `core.sharedRepository` asks for.
//!
//! The library ignores that setting, and the process's umask belongs to working files and children too.
//! So whatever we create in the git directory is created here.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use tempfile::NamedTempFile;

use super::{Config, parse_bool};
use crate::base::error::{Result, Trying};
use crate::model::session::ObjectId;

const SETTING: &str = "core.sharedRepository";

/// Who besides its owner may use what is in the git directory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sharing {
    #[default]
    Umask,
    /// These permissions, on top of what the umask allows.
    AtLeast(u32),
    /// These permissions, whatever the umask is.
    Exactly(u32),
}

impl Sharing {
    pub(super) fn configured(config: &Config) -> Result<Self> {
        let expected = "umask, group, all, or a mode such as 0660";
        let sharing = config.parsed(SETTING, expected, Self::parse)?;
        Ok(sharing.unwrap_or_default())
    }

    fn parse(value: &str) -> Option<Self> {
        let group = Self::AtLeast(0o660);
        let all = Self::AtLeast(0o664);

        match (value, u32::from_str_radix(value, 8)) {
            ("umask", _) | (_, Ok(0)) => Some(Self::Umask),
            ("group", _) | (_, Ok(1)) => Some(group),
            ("all" | "world" | "everybody", _) | (_, Ok(2)) => Some(all),
            (_, Ok(mode)) if mode & 0o600 == 0o600 => Some(Self::Exactly(mode & 0o666)),
            (_, Ok(_)) => None,
            (_, Err(_)) if parse_bool(value)? => Some(group),
            (_, Err(_)) => Some(Self::Umask),
        }
    }

    /// Shares a loose object that the library has just written, and its folder.
    pub(super) fn apply_to_object(self, common_dir: &Path, object: ObjectId) -> Result<()> {
        let name = object.to_string();
        let folder = common_dir.join("objects").join(&name[..2]);

        // The object may have been here already, in a pack or from another user, or be in memory.
        let not_ours = [ErrorKind::NotFound, ErrorKind::PermissionDenied];
        for path in [&folder, &folder.join(&name[2..])] {
            match self.apply(path) {
                Err(error) if not_ours.contains(&error.kind()) => {}
                applied => applied.trying(|| format!("share {}", path.display()))?,
            }
        }
        Ok(())
    }

    /// Makes `folder`, and those above it that are missing.
    pub fn create_folder(self, folder: &Path) -> io::Result<()> {
        if folder.is_dir() {
            return Ok(());
        }
        if let Some(parent) = folder.parent().filter(|parent| *parent != "") {
            self.create_folder(parent)?;
        }

        match fs::create_dir(folder) {
            Ok(()) => self.apply(folder),
            Err(_) if folder.is_dir() => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Opens a file to read and to write in place. It and its folder are made if they are missing.
    pub fn open(self, path: &Path) -> io::Result<File> {
        self.open_with(path, File::options().read(true).write(true))
    }

    /// Like [`Sharing::open`], to write at the file's end.
    pub fn append(self, path: &Path) -> io::Result<File> {
        self.open_with(path, File::options().append(true))
    }

    fn open_with(self, path: &Path, options: &mut fs::OpenOptions) -> io::Result<File> {
        match options.open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            opened => return opened,
        }

        if let Some(folder) = path.parent() {
            self.create_folder(folder)?;
        }
        let file = options.create(true).open(path)?;
        self.apply(path)?;
        Ok(file)
    }

    /// A new file in `folder`, to fill and then `persist`. The folder is made if it is missing.
    pub fn temp_file(self, folder: &Path) -> io::Result<NamedTempFile> {
        self.create_folder(folder)?;
        let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        self.apply(file.path())?;
        Ok(file)
    }

    /// Like [`Sharing::temp_file`], but only for those who may write to the repository: its owner, and
    /// the group that shares it.
    pub fn private_temp_file(self, folder: &Path) -> io::Result<NamedTempFile> {
        let file = self.secret_temp_file(folder)?;
        if let Self::AtLeast(mode) | Self::Exactly(mode) = self
            && mode & 0o020 != 0
        {
            Self::Exactly(0o660).apply(file.path())?;
        }
        Ok(file)
    }

    /// Like [`Sharing::temp_file`], but for this user alone. Others can still add files to the folder.
    pub fn secret_temp_file(self, folder: &Path) -> io::Result<NamedTempFile> {
        self.create_folder(folder)?;
        NamedTempFile::new_in(folder)
    }

    /// Gives a file or folder that was just made the mode that git would give it.
    #[cfg(unix)]
    pub(super) fn apply(self, path: &Path) -> io::Result<()> {
        use std::os::unix::fs::PermissionsExt;
        const SET_GROUP_ID: u32 = 0o2000;

        let (kept, mut granted) = match self {
            Self::Umask => return Ok(()),
            Self::AtLeast(mode) => (0o7777, mode),
            Self::Exactly(mode) => (0o7000, mode),
        };
        let found = fs::metadata(path)?;
        let old = found.permissions().mode() & 0o7777;
        if old & 0o200 == 0 {
            granted &= !0o222;
        }

        let mut new = (old & kept) | granted;
        if found.is_dir() {
            // Whoever may read a folder may enter it, and what is made in it gets its group.
            new |= (new & 0o444) >> 2;
            if new & 0o060 != 0 {
                new |= SET_GROUP_ID;
            }
        }
        if new == old {
            return Ok(());
        }
        fs::set_permissions(path, fs::Permissions::from_mode(new))
    }

    #[cfg(not(unix))]
    pub(super) fn apply(self, _: &Path) -> io::Result<()> {
        Ok(())
    }
}
