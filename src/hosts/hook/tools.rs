//! What each host's tools do. One table serves all: no two hosts give a name different meanings.

use std::path::PathBuf;

use serde_json::Value;

use super::event::{Tool, first_text};
use crate::model::guard::Act;

const READS: &str = "read readfile readmanyfiles notebookread view viewimage";
/// Without a path, these search the working directory.
const SEARCHES: &str = "grep grepsearch searchfilecontent rg";
const WRITES: &str = "write writefile edit editfile multiedit replace strreplace create delete notebookedit \
    editnotebook applypatch patch savememory";
const SHELLS: &str = "bash shell shellcommand execcommand runshellcommand monitor";
const UNWATCHED: &str = "croncreate crondelete schedulewakeup remotetrigger workflow enterworktree exitworktree \
    powershell writestdin writebash";

/// These list names, look things up, ask, keep todos, plan, or start a subagent that is guarded in turn.
const HARMLESS: &str = "glob ls list listdir listdirectory lsp readlints semanticsearch codesearch \
    webfetch websearch googlewebsearch getinternaldocs toolsearch skill activateskill cronlist \
    listmcpresources listmcpresourcestool listmcpresourcetemplates readmcpresource readmcpresourcetool \
    readmcpresourcedirtool refreshmcptools waitformcpservers readnotifications \
    askuserquestion askuser askquestion question requestuserinput reportintent reportfindings updatetopic \
    structuredoutput invalid \
    todowrite todoread writetodos updatetodo updateplan taskcreate taskupdate taskget tasklist \
    trackercreatetask trackerupdatetask trackergettask trackerlisttasks trackeradddependency trackervisualize \
    enterplanmode exitplanmode planenter planexit createplan getgoal \
    agent task invokeagent completetask sendmessage taskoutput taskstop bashoutput killshell readbash stopbash \
    listbash readagent spawnagent sendinput waitagent closeagent resumeagent listagents followuptask \
    interruptagent listagentmodels listbackgroundprocesses readbackgroundoutput";

/// How each host spells the tools of our MCP server.
const OURS: [&str; 6] = [
    "mcp__git-plan__",
    "mcp__git_plan__",
    "mcp_git-plan_",
    "git-plan_",
    "git-plan-",
    "MCP:",
];
const OUR_TOOLS: &str = "plan_enter plan_exit submit_plan plan_status plan_approve plan_reject plan_next \
    plan_step_complete plan_modify plan_complete todo_read todo_write";

const PATHS: [&str; 7] = [
    "/file_path",
    "/filePath",
    "/notebook_path",
    "/path",
    "/dir_path",
    "/target_file",
    "/absolute_path",
];
const PATCH_HEADERS: [&str; 4] = [
    "*** Add File:",
    "*** Update File:",
    "*** Delete File:",
    "*** Move to:",
];

impl Tool {
    /// What a call of this tool would do, or why that cannot be told.
    pub fn act(&self) -> Result<Act, String> {
        let key = self.key();
        // Codex runs a namespace and a name together.
        let is = |names: &str| {
            names
                .split_whitespace()
                .any(|name| name == key.trim_start_matches("collaboration"))
        };
        Ok(if is(READS) {
            Act::Read(self.paths())
        } else if is(SEARCHES) {
            Act::Read(vec![self.paths().pop().unwrap_or_default()])
        } else if is(WRITES) {
            Act::Write([self.paths(), self.patched()].concat())
        } else if is(SHELLS) {
            let dir = first_text(
                &self.input,
                &["/dir_path", "/workdir", "/working_directory", "/cwd"],
            );
            Act::Shell {
                line: self.line().ok_or("it holds no command")?,
                dir: dir.map(PathBuf::from),
            }
        } else if is(UNWATCHED) || self.input["isolation"].is_string() {
            Act::Unwatched
        } else if is(HARMLESS) || self.is_ours() {
            Act::Harmless
        } else {
            Act::Unknown
        })
    }

    fn is_ours(&self) -> bool {
        let name = OURS
            .iter()
            .find_map(|prefix| self.name.strip_prefix(prefix));
        // A longer name after a one-character separator could be another server's.
        name.is_some_and(|_| self.name.starts_with("mcp__"))
            || OUR_TOOLS
                .split_whitespace()
                .any(|tool| tool == name.unwrap_or(&self.name))
    }

    fn paths(&self) -> Vec<PathBuf> {
        let named = PATHS
            .iter()
            .filter_map(|at| self.input.pointer(at)?.as_str());
        // Gemini reads many files by patterns.
        let patterns = self.input["include"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        named
            .chain(patterns.map(fixed_part))
            .map(PathBuf::from)
            .collect()
    }

    /// The files that a patch names.
    fn patched(&self) -> Vec<PathBuf> {
        let patch = first_text(
            &self.input,
            &["", "/command", "/patchText", "/patch", "/input"],
        )
        .unwrap_or_default();
        let named = |line: &str| {
            PATCH_HEADERS
                .iter()
                .find_map(|header| Some(line.strip_prefix(header)?.trim().into()))
        };
        patch.lines().map(str::trim).filter_map(named).collect()
    }

    fn line(&self) -> Option<String> {
        match self.input.get("command").or(self.input.get("cmd"))? {
            Value::Array(words) => shlex::try_join(
                words
                    .iter()
                    .map(Value::as_str)
                    .collect::<Option<Vec<_>>>()?,
            )
            .ok(),
            line => line.as_str().map(str::to_owned),
        }
    }
}

/// The directory that holds every match of `pattern`, or all of it if it is a plain path.
fn fixed_part(pattern: &str) -> &str {
    let wildcard = pattern.find(['*', '?', '[', '{']);
    wildcard.map_or(pattern, |at| {
        &pattern[..pattern[..at].rfind('/').unwrap_or(0)]
    })
}
