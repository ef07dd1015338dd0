//! A temporary folder in which to run the binary as a user would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Workspace(tempfile::TempDir);

#[derive(Debug)]
pub struct Finished {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn of(command: &mut Command) -> Finished {
        let output = command.output().unwrap();
        Finished {
            status: output.status.code().expect("the process was killed"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Runs a command, and also says how many times it entered machine code.
    pub fn counting_machine_code(command: &mut Command) -> (Finished, u64) {
        let counts = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        let finished = Finished::of(command.env("COURSELISP_JIT_ENTRIES", &counts));
        (finished, fs::read_to_string(&counts).unwrap().parse().unwrap_or(0))
    }
}

impl Workspace {
    pub fn new() -> Workspace {
        Workspace(tempfile::tempdir().unwrap())
    }

    /// A folder in which `load` finds the worked solutions, as it does in a checkout.
    pub fn with_solutions() -> Workspace {
        let workspace = Workspace::new();
        for name in ["lisp/q1.lisp", "lisp/q2.lisp", "lisp/hanoi.lisp", "lisp/c4-array.lisp"] {
            workspace.write(name, project_file(name));
        }
        workspace
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Workspace {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The rows of a CSV file, the heading first.
    pub fn read_csv(&self, name: &str) -> Vec<Vec<String>> {
        let mut reader =
            csv::ReaderBuilder::new().has_headers(false).from_path(self.path(name)).unwrap();
        reader.deserialize().map(Result::unwrap).collect()
    }

    /// The binary, set to run in this folder with no input.
    pub fn command(&self) -> Command {
        let mut command = Command::new(binary());
        command.current_dir(&self.0).env_remove("TERM").stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Finished {
        Finished::of(self.command().args(arguments))
    }

    /// What the prompt prints when these lines come through a pipe.
    pub fn type_in(&self, lines: &str) -> String {
        let input = fs::File::open(self.write("typed.txt", lines).path("typed.txt")).unwrap();
        Finished::of(self.command().arg("-q").stdin(input)).stdout
    }

    /// Runs a command, whose words have no spaces, that must end with `status`.
    #[track_caller]
    pub fn expect(&self, status: i32, command: &str) -> Finished {
        let finished = self.run(&command.split(' ').collect::<Vec<_>>());
        assert_eq!(finished.status, status, "{}{}", finished.stdout, finished.stderr);
        finished
    }
}

/// `COURSELISP` names another binary to test, such as one that is to be handed out.
pub fn binary() -> PathBuf {
    std::env::var_os("COURSELISP").unwrap_or(env!("CARGO_BIN_EXE_courselisp").into()).into()
}

pub fn project_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

pub fn project_file(name: &str) -> String {
    fs::read_to_string(project_path(name)).unwrap().replace("\r\n", "\n")
}
