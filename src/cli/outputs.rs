//! Opens a command's outputs, and tells the library which files are that command's inputs.

use std::path::{Path, PathBuf};

use fuelrun::Result;
use fuelrun::output::{Output, Protection, is_same_file};
use fuelrun::program::{Sources, read_source};
use fuelrun::suite::package::Package;
use fuelrun::suite::{Suite, manifest};

use super::config::{FILE_NAME, user_folder};
use super::session::Session;

/// The flag of every command that writes a file which the user names.
#[derive(clap::Args, Clone, Copy)]
pub struct Force {
    /// Let an output replace a file that fuelrun did not write; an input is never replaced
    #[arg(long, help_heading = "Output")]
    pub force: bool,
}

/// What a command reads, besides the configuration, tests and helpers that its session names.
#[derive(Default)]
pub struct Inputs {
    /// Programs, as they were named.
    pub programs: Vec<String>,
    /// Files, and folders of which any file may be read.
    pub paths: Vec<PathBuf>,
}

impl Session<'_> {
    /// The inputs of a command that runs these solutions, or the folder's usual one.
    pub fn solution_inputs(&self, typed: &[String]) -> Result<Inputs> {
        Ok(Inputs { programs: self.solution_names(typed)?.0, paths: Vec::new() })
    }

    /// Opens the outputs that were asked for. Call it before any work, so that a bad path costs no time.
    pub fn open_outputs<const N: usize>(
        &self,
        paths: [Option<&Path>; N],
        inputs: Inputs,
        Force { force }: Force,
    ) -> Result<[Option<Output>; N]> {
        let wanted: Vec<&Path> = paths.iter().flatten().copied().collect();
        if wanted.is_empty() {
            return Ok(paths.map(|_| None));
        }
        let programs = self.program_files(inputs.programs);
        let mut named = [inputs.paths, programs.clone(), self.configuration_files()].concat();
        let tests = self.tests_folder();
        if let Some(package) = tests.as_ref().filter(|folder| Package::is_at(folder)) {
            named.push(package.clone());
        }
        let is_found_input = |file: &Path| {
            named.iter().any(|path| path.is_dir() && is_in_folder(file, path))
                || programs.iter().any(|program| self.is_pulled_in(file, program))
                || tests.as_ref().is_some_and(|folder| is_test(file, folder))
        };
        let protection = Protection { inputs: &named, is_found_input: &is_found_input, force };
        let mut opened = Output::open_all(&wanted, protection)?.into_iter();
        Ok(paths.map(|path| path.and_then(|_| opened.next())))
    }

    /// The paths that the solutions and helpers name. Any word of a command line may be one.
    fn program_files(&self, mut names: Vec<String>) -> Vec<PathBuf> {
        names.extend(self.helper_names());
        let mut files = Vec::new();
        for name in names {
            if Path::new(&name).exists() {
                files.push(name.into());
            } else {
                let words = shlex::split(&name).unwrap_or_default();
                files.extend(words.into_iter().map(PathBuf::from).filter(|path| path.is_file()));
            }
        }
        files
    }

    fn configuration_files(&self) -> Vec<PathBuf> {
        let mut files = vec![self.workspace.folder.join(FILE_NAME), self.workspace.acmx_configuration()];
        files.extend(user_folder().map(|folder| folder.join(FILE_NAME)));
        files
    }

    /// Whether `program` includes or imports `file`. A program's sources do not record where they
    /// came from, so the file is known by its name and its content.
    fn is_pulled_in(&self, file: &Path, program: &Path) -> bool {
        let read = |path: &Path| std::fs::File::open(path).and_then(read_source);
        let (Some(language), Ok(text), Ok(content)) =
            (self.builder.languages.of_file(program), read(program), read(file))
        else {
            return false;
        };
        let main = Sources::single(program.file_name().unwrap_or_default().to_string_lossy(), text);
        let Ok(sources) = main.complete(language, program.parent()) else { return false };
        sources.files.iter().any(|(name, text)| Path::new(name).file_name() == file.file_name() && *text == content)
    }
}

fn is_in_folder(file: &Path, folder: &Path) -> bool {
    walkdir::WalkDir::new(folder).into_iter().flatten().any(|entry| is_same_file(entry.path(), file))
}

/// Only the files of cases count, since a tests folder may be the one that holds everything else too.
fn is_test(file: &Path, folder: &Path) -> bool {
    is_same_file(&folder.join(manifest::FILE_NAME), file)
        || Suite::open(folder).is_ok_and(|suite| suite.files().any(|test| is_same_file(&test, file)))
}
