//! Decides whether a tool call may go ahead.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::rc::Rc;

use super::denial::{Denial, Objection};
use super::shell::{self, ShellContext, ShellEffect};
use super::{Act, Cause, FileKind, GuardedCall, Hold, Surroundings};
use crate::model::plan::paths::Patterns;

/// Passes `call`, or says why not.
pub fn decide(call: &GuardedCall, world: &dyn Surroundings) -> Result<(), Denial> {
    let guard = || Guard::new(world, &call.dir);
    let tool = || call.tool.clone();

    match &call.act {
        // For these, the state is not even loaded.
        Act::Harmless => Ok(()),
        Act::Read(paths) => {
            let guard = guard();
            let mut paths = paths.iter().map(|path| call.dir.join(path));
            paths.try_for_each(|path| guard.read(&path))
        }
        Act::Write(paths) if !paths.is_empty() => {
            let guard = guard();
            let mut paths = paths.iter().map(|path| call.dir.join(path));
            paths.try_for_each(|path| guard.write(&path))
        }
        Act::Write(_) | Act::Unwatched => guard().deny_if_held(&[], Objection::Tool(tool())),
        Act::Shell { line, dir } => {
            let dir = call.dir.join(dir.as_deref().unwrap_or(&call.dir));
            guard().shell(line, &dir)
        }
        Act::Unknown => match guard().own_hold {
            Some(hold) if !lists_tool(&hold, &call.tool) => {
                deny(Objection::UnknownTool(tool()), Some(hold))
            }
            _ => Ok(()),
        },
    }
}

struct Guard<'a> {
    world: &'a dyn Surroundings,
    /// The hold on the worktree that the agent works in.
    own_hold: Option<Rc<Hold>>,
}

impl<'a> Guard<'a> {
    fn new(world: &'a dyn Surroundings, dir: &Path) -> Self {
        let own_hold = world.hold(&world.resolve(dir));
        Self { world, own_hold }
    }

    fn shell(mut self, line: &str, dir: &Path) -> Result<(), Denial> {
        self.own_hold = self.hold_on(&[dir.to_owned()]);
        let setting = ShellContext {
            dir,
            home: self.world.home(),
            read_only: match &self.own_hold {
                Some(hold) => &hold.read_only_commands,
                None => &[],
            },
        };

        // That a command is not the agent's to run is the more useful of two objections.
        let mut effects = shell::effects(line, setting);
        effects.sort_by_key(|effect| !effect.is_plan_command());
        for effect in effects {
            self.effect(effect)?;
        }
        Ok(())
    }

    fn effect(&self, effect: ShellEffect) -> Result<(), Denial> {
        match effect {
            ShellEffect::Reads(path) if self.kind_if_scoped(&path) == Some(FileKind::File) => {
                self.read(&path)
            }
            ShellEffect::Reads(_) => Ok(()),
            ShellEffect::Searches { paths, otherwise } => self.search(paths, otherwise),
            ShellEffect::Writes(path) => self.write(&path),
            ShellEffect::MayWrite { doubt, places } => {
                self.deny_if_held(&places, Objection::Shell(doubt))
            }
            ShellEffect::Decides(verb) => deny(Objection::Decision(verb), None),
            ShellEffect::MayDecide(doubt) => deny(Objection::Shell(doubt), None),
            ShellEffect::Serves(verb) => deny(Objection::Serving(verb), None),
            ShellEffect::Leaves { verb, dir } => match self.hold_on(&[dir]) {
                Some(hold) if hold.cause != Cause::PlanRequired => {
                    deny(Objection::Leaving(verb), Some(hold))
                }
                _ => Ok(()),
            },
        }
    }

    fn search(&self, mut paths: Vec<PathBuf>, otherwise: Option<PathBuf>) -> Result<(), Denial> {
        paths.retain(|path| self.kind_if_scoped(path).is_some());
        if paths.is_empty() {
            paths.extend(otherwise);
        }
        paths.iter().try_for_each(|path| self.read(path))
    }

    fn read(&self, path: &Path) -> Result<(), Denial> {
        let Some(hold) = self.scoped_hold() else {
            return Ok(());
        };
        let path = self.world.resolve(path);
        let Ok(inside) = path.strip_prefix(&hold.root) else {
            return Ok(());
        };

        let name = inside.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let is_directory = self.world.kind(&path) == Some(FileKind::Directory);
        if is_in_scope(hold, &name, is_directory) || self.world.is_host_plan(&path) {
            return Ok(());
        }
        deny(Objection::OutOfScope(name), Some(hold.clone()))
    }

    fn write(&self, path: &Path) -> Result<(), Denial> {
        let target = self.world.resolve(path);
        let Some(hold) = self.own_hold.clone().or_else(|| self.world.hold(&target)) else {
            return Ok(());
        };

        if target == hold.draft || self.world.is_host_plan(&target) {
            return Ok(());
        }
        deny(Objection::Write(target), Some(hold))
    }

    fn deny_if_held(&self, places: &[PathBuf], objection: Objection) -> Result<(), Denial> {
        match self.hold_on(places) {
            Some(hold) => deny(objection, Some(hold)),
            None => Ok(()),
        }
    }

    /// The hold on the agent's own worktree, or else on one that any of `places` is in.
    fn hold_on(&self, places: &[PathBuf]) -> Option<Rc<Hold>> {
        if self.own_hold.is_some() {
            return self.own_hold.clone();
        }
        let mut places = places.iter().map(|place| self.world.resolve(place));
        places.find_map(|place| self.world.hold(&place))
    }

    /// The agent's own hold, if it limits reading.
    fn scoped_hold(&self) -> Option<&Rc<Hold>> {
        self.own_hold.as_ref().filter(|hold| !hold.scope.is_empty())
    }

    /// What is at `path`. Without a scope that does not matter, and the disk is not asked.
    fn kind_if_scoped(&self, path: &Path) -> Option<FileKind> {
        self.scoped_hold()?;
        self.world.kind(&self.world.resolve(path))
    }
}

fn deny(objection: Objection, hold: Option<Rc<Hold>>) -> Result<(), Denial> {
    Err(Denial { objection, hold })
}

fn is_in_scope(hold: &Hold, name: &str, is_directory: bool) -> bool {
    let patterns = hold.scope.iter().map(String::as_str);
    let scope = Patterns::new(patterns.chain([".git", ".plans"]));
    if scope.covers(name) {
        return true;
    }

    if is_directory {
        // `src/**` covers what is in `src`, though not that name itself.
        scope.covers(&format!("{name}/_"))
    } else {
        // Files at the root are always readable.
        !name.contains('/')
    }
}

/// An entry that ends in `*` stands for every tool that starts with the rest.
fn lists_tool(hold: &Hold, tool: &str) -> bool {
    let fits = |entry: &String| match entry.strip_suffix('*') {
        Some(start) => tool.starts_with(start),
        None => entry == tool,
    };
    hold.read_only_tools.iter().any(fits)
}
