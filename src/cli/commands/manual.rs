use std::path::PathBuf;

use clap::CommandFactory;
use clap_mangen::Man;
use fuelrun::output::{Output, Protection};
use fuelrun::{At, Result};

use crate::cli::outputs::Force;
use crate::cli::{Cli, Status};

#[derive(clap::Args)]
pub struct Manual {
    folder: PathBuf,
    #[command(flatten)]
    force: Force,
}

impl Manual {
    pub fn run(self) -> Result<Status> {
        let mut fuelrun = Cli::command().disable_help_subcommand(true);
        fuelrun.build();
        let commands = fuelrun.get_subcommands().filter(|command| !command.is_hide_set()).chain([&fuelrun]);
        let pages: Vec<_> = commands.map(|command| Man::new(command.clone())).collect();
        let paths: Vec<_> = pages.iter().map(|page| self.folder.join(page.get_filename())).collect();
        let paths: Vec<_> = paths.iter().map(PathBuf::as_path).collect();
        let mut outputs = Output::open_all(&paths, Protection { force: self.force.force, ..Protection::default() })?;
        for (page, output) in pages.iter().zip(&mut outputs) {
            page.render(output).at("write", output.path())?;
        }
        Output::commit_all(outputs)?;
        Ok(Status::Passed)
    }
}
