use std::path::PathBuf;

use fuelrun::Result;
use fuelrun::jobs::init;
use fuelrun::report::printable;

use crate::cli::Status;
use crate::cli::config::user_folder;
use crate::cli::console::Console;
use crate::cli::flags::Settings;
use crate::cli::session::Session;
use crate::cli::workspace::Workspace;

#[derive(clap::Args)]
pub struct Init {
    /// The folder, which is created if need be
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// The solution's language: cpp, c, python, rust or go
    #[arg(short, long, alias = "lang", default_value = "cpp")]
    language: String,
    /// A folder of your own templates [default: templates/LANGUAGE beside your own fuelrun.toml]
    #[arg(long, value_name = "DIR")]
    templates: Option<PathBuf>,
    /// Add VS Code tasks to test, stress and debug
    #[arg(long)]
    vscode: bool,
}

impl Init {
    pub fn run(self, console: &Console) -> Result<Status> {
        let session = Session::in_workspace(console, Workspace { folder: self.folder.clone() }, Settings::default())?;
        let language = session.builder.languages.named(&self.language)?;
        let own = self
            .templates
            .or_else(|| Some(user_folder()?.join("templates").join(&language.name)).filter(|folder| folder.is_dir()));
        let files = init::run(
            &self.folder,
            &language.name,
            language.extensions.first().map_or("", String::as_str),
            own.as_deref(),
            self.vscode,
        )?;
        for (name, is_new) in &files {
            console.print(&format!("{} {}\n", if *is_new { "wrote" } else { "kept " }, printable(name)));
        }
        console.print("next, in that folder: `fuelrun test` and `fuelrun stress`\n");
        console.document(&serde_json::json!({"schema": fuelrun::jobs::Report::SCHEMA, "written": Vec::from_iter(files.iter().filter(|file| file.1).map(|file| &file.0))}));
        Ok(Status::Passed)
    }
}
