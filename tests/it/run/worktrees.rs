//! What an agent's worktree has besides the committed files.

use super::*;

const NEEDS_TOOL: &str = "- verify: `deps/.bin/tool && grep done f1`";
const TOOL: &str =
    "mkdir -p deps/.bin; echo true > deps/tool; chmod +x deps/tool; ln -s ../tool deps/.bin/tool";

#[test]
fn ignored_files_are_copied_so_that_the_users_own_stay_as_they_are() {
    let set_up = format!(
        "{TOOL}; mkdir target; touch target/CACHEDIR.TAG; echo key > .env
         printf 'deps/\\ntarget/\\n.env\\n' > .gitignore"
    );
    let shell = project(&set_up, &plan(&[NEEDS_TOOL]));

    let agent = format!("ls -A > ~/seen; echo changed > .env; echo : >> deps/.bin/tool; {HONEST}");
    run(&shell, &agent, &[]).exits(0);

    assert_eq!(
        shell.sh("LC_ALL=C sort ~/seen | xargs"),
        ".env .git .gitignore README.md deps"
    );
    assert_eq!(shell.sh("cat .env deps/tool"), "key\ntrue");
}

#[test]
fn the_set_up_command_runs_once_for_a_worktree_and_again_when_dependencies_change() {
    let steps = [NEEDS_TOOL, "- files: `f2`, `package.json`", ""];
    let shell = project("echo deps/ > .gitignore", &plan(&steps));
    let command = format!(
        "rm -rf deps; {TOOL}; test -e $GIT_PLAN_CHECKOUT/README.md; echo set-up >> ~/started"
    );
    shell.git(&["config", "plan.worktreeSetup", &command]);

    let agent = format!("{HONEST}; [ $GIT_PLAN_STEP != 2 ] || echo {{}} > package.json");
    run(&shell, &agent, &[]).exits(0);

    assert_eq!(started(&shell), "set-up 1 2 set-up 3");
}

#[test]
fn a_set_up_command_that_fails_or_leaves_files_starts_no_agent() {
    let shell = project("", &plan(&["", ""]));

    for (command, said) in [
        ("echo No network; exit 4", "exited with 4:\nNo network"),
        ("touch stray", "git does not ignore: stray"),
    ] {
        shell.git(&["config", "plan.worktreeSetup", command]);
        let error = &run(&shell, HONEST, &[]).exits(1).summary()["error"];
        assert!(text(&error["message"]).ends_with(said), "{error}");
    }
    assert_eq!(started(&shell), "");
    assert_tidy(&shell);
}

#[test]
fn a_copied_python_environment_loads_the_worktrees_code() {
    for ignore in ["echo .venv/ > .gitignore", "echo '*' > .venv/.gitignore"] {
        let set_up = format!(
            r#"site=.venv/lib/python3.12/site-packages; mkdir -p $site .venv/bin; touch .venv/pyvenv.cfg
            printf '%s\n' $PWD $PWD-other > $site/app.pth; {ignore}
            echo "cat \$(head -1 $PWD/$site/app.pth)/f1" > .venv/bin/show"#
        );
        let shell = project(
            &set_up,
            &plan(&["- verify: `sh .venv/bin/show | grep done`"]),
        );
        let paths = shell.sh("cat .venv/lib/*/*/app.pth");

        let agent = format!("tail -1 .venv/lib/*/*/app.pth > ~/other; {HONEST}");
        run(&shell, &agent, &["--attempts", "1"]).exits(0);

        assert_eq!(shell.sh("cat ~/other"), shell.sh("echo $PWD-other"));
        assert_eq!(shell.sh("cat .venv/lib/*/*/app.pth"), paths);
    }
}

#[test]
fn an_environment_that_is_only_on_the_path_loads_the_worktrees_code() {
    let as_path = "echo $PWD > $site/app.pth";
    let as_finder = r#"echo 'import __editable___app' > $site/app.pth
        cat > $site/__editable___app.py <<EOF
import sys, importlib.util as util
MAPPING: dict[str, str] = {'app': '$PWD/app'}
class Finder:
    def find_spec(name, *rest):
        return util.spec_from_file_location(name, MAPPING[name] + '.py') if name in MAPPING else None
sys.meta_path.append(Finder)
EOF"#;

    for (environment, install) in [
        (".venv", as_path),
        ("../env", as_path),
        ("../env", as_finder),
    ] {
        let set_up = format!(
            "echo .venv/ > .gitignore; echo 'state = 0' > app.py
            python3 -m venv --without-pip {environment}; site=$(echo {environment}/lib/*/site-packages)
            {install}"
        );
        let step =
            "- files: `app.py`\n- verify: `cd / && python -Bc 'import app; assert app.state'`";
        let shell = project(&set_up, &plan(&[step]));
        let path = shell.sh(&format!("echo $(realpath {environment})/bin:$PATH"));
        let shell = shell.env("PATH", path.trim());

        run(&shell, "echo 'state = 1' > app.py", &["--attempts", "1"]).exits(0);
        assert_eq!(shell.sh("git show HEAD:app.py").trim(), "state = 1");
    }
}
