//! The one decision.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::shell::{self, Effect, Setting};
use super::{Act, Call, Cause, Denial, Hold, Kind, Objection, Surroundings};
use crate::model::plan::paths::Patterns;

/// Passes `call`, or says why not.
pub fn decide(call: &Call, world: &impl Surroundings) -> Result<(), Denial> {
    let hold = |dir: &Path| world.hold(&world.resolve(dir));
    // For these, the state need not even be loaded.
    if call.act == Act::Harmless {
        return Ok(());
    }
    let mut guard = Guard {
        world,
        caller: hold(&call.dir),
    };
    let tool = || call.tool.clone();
    match &call.act {
        Act::Harmless => Ok(()),
        Act::Read(paths) => paths
            .iter()
            .try_for_each(|path| guard.read(&call.dir.join(path))),
        Act::Write(paths) if paths.is_empty() => guard.object(&[], || Objection::Tool(tool())),
        Act::Write(paths) => paths
            .iter()
            .try_for_each(|path| guard.write(&call.dir.join(path))),
        Act::Shell { line, dir } => {
            let dir = call.dir.join(dir.as_deref().unwrap_or(&call.dir));
            guard.caller = guard.caller.or_else(|| hold(&dir));
            let read_only = guard
                .caller
                .as_ref()
                .map_or(&[][..], |hold| &hold.read_only_commands);
            let mut effects = shell::effects(
                line,
                Setting {
                    dir: &dir,
                    home: world.home(),
                    read_only,
                },
            );
            // "That is not yours to run" is the more useful of two objections.
            effects.sort_by_key(|effect| {
                !matches!(
                    effect,
                    Effect::Decides(_)
                        | Effect::MayDecide(_)
                        | Effect::Serves(_)
                        | Effect::Leaves { .. }
                )
            });
            effects
                .into_iter()
                .try_for_each(|effect| guard.effect(effect))
        }
        Act::Unwatched => guard.object(&[], || Objection::Tool(tool())),
        Act::Unknown
            if guard
                .caller
                .as_ref()
                .is_some_and(|hold| hold.lists_tool(&call.tool)) =>
        {
            Ok(())
        }
        Act::Unknown => guard.object(&[], || Objection::UnknownTool(tool())),
    }
}

struct Guard<'a, W> {
    world: &'a W,
    /// The hold on the worktree that the agent works in.
    caller: Option<Rc<Hold>>,
}

impl<W: Surroundings> Guard<'_, W> {
    fn effect(&self, effect: Effect) -> Result<(), Denial> {
        match effect {
            Effect::Reads(path) if self.scoped_kind(&path) == Some(Kind::File) => self.read(&path),
            Effect::Reads(_) => Ok(()),
            Effect::Searches {
                mut paths,
                otherwise,
            } => {
                paths.retain(|path| self.scoped_kind(path).is_some());
                let otherwise = otherwise.filter(|_| paths.is_empty());
                paths
                    .iter()
                    .chain(&otherwise)
                    .try_for_each(|path| self.read(path))
            }
            Effect::Writes(path) => self.write(&path),
            Effect::MayWrite { doubt, places } => self.object(&places, || Objection::Shell(doubt)),
            Effect::Decides(verb) => Err(Denial {
                objection: Objection::Decision(verb),
                hold: None,
            }),
            Effect::MayDecide(doubt) => Err(Denial {
                objection: Objection::Shell(doubt),
                hold: None,
            }),
            Effect::Serves(verb) => Err(Denial {
                objection: Objection::Serving(verb),
                hold: None,
            }),
            Effect::Leaves { verb, dir } => match self.hold_on(&[dir]) {
                Some(hold) if hold.cause != Cause::PlanRequired => Err(Denial {
                    objection: Objection::Leaving(verb),
                    hold: Some(hold),
                }),
                _ => Ok(()),
            },
        }
    }

    /// What is at `path`. Without a scope that does not matter, and the disk is not asked.
    fn scoped_kind(&self, path: &Path) -> Option<Kind> {
        self.caller.as_ref().filter(|hold| !hold.scope.is_empty())?;
        self.world.kind(&self.world.resolve(path))
    }

    fn read(&self, path: &Path) -> Result<(), Denial> {
        let Some(hold) = self.caller.as_ref().filter(|hold| !hold.scope.is_empty()) else {
            return Ok(());
        };
        let path = self.world.resolve(path);
        let is_directory = self.world.kind(&path) == Some(Kind::Directory);
        let Ok(inside) = path.strip_prefix(&hold.root) else {
            return Ok(());
        };
        let name = inside
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/");
        if hold.may_read(&name, is_directory) || self.world.is_host_plan(&path) {
            return Ok(());
        }
        Err(Denial {
            objection: Objection::OutOfScope(name),
            hold: Some(hold.clone()),
        })
    }

    fn write(&self, path: &Path) -> Result<(), Denial> {
        let target = self.world.resolve(path);
        match self.caller.clone().or_else(|| self.world.hold(&target)) {
            Some(hold) if target != hold.draft && !self.world.is_host_plan(&target) => {
                Err(Denial {
                    objection: Objection::Write(target),
                    hold: Some(hold),
                })
            }
            _ => Ok(()),
        }
    }

    /// Objects if the caller's worktree is held, or one that holds any of `places`.
    fn object(
        &self,
        places: &[PathBuf],
        objection: impl FnOnce() -> Objection,
    ) -> Result<(), Denial> {
        self.hold_on(places).map_or(Ok(()), |hold| {
            Err(Denial {
                objection: objection(),
                hold: Some(hold),
            })
        })
    }

    fn hold_on(&self, places: &[PathBuf]) -> Option<Rc<Hold>> {
        let elsewhere = || {
            places
                .iter()
                .find_map(|place| self.world.hold(&self.world.resolve(place)))
        };
        self.caller.clone().or_else(elsewhere)
    }
}

impl Hold {
    fn may_read(&self, name: &str, is_directory: bool) -> bool {
        let scope = Patterns::new(
            self.scope
                .iter()
                .map(String::as_str)
                .chain([".git", ".plans"]),
        );
        // `src/**` covers what is in `src`, though not that name itself.
        scope.covers(name)
            || if is_directory {
                scope.covers(&format!("{name}/_"))
            } else {
                !name.contains('/')
            }
    }

    /// An entry that ends in `*` stands for every tool that starts with the rest.
    fn lists_tool(&self, tool: &str) -> bool {
        let fits = |entry: &String| {
            entry
                .strip_suffix('*')
                .map_or(entry == tool, |start| tool.starts_with(start))
        };
        self.read_only_tools.iter().any(fits)
    }
}
