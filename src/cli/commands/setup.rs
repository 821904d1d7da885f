use std::path::PathBuf;

use fuelrun::output::{Output, Protection};
use fuelrun::program::runtime::{Runtime, digest_of};
use fuelrun::program::{self, Builder, Check};
use fuelrun::report::bytes;
use fuelrun::{Error, Result};

use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::outputs::Force;
use crate::cli::session::new_builder;

#[derive(clap::Args)]
pub struct Setup {
    /// What to install: c, cpp, python, rust, go [default: all whose compilers this machine has]
    #[arg(value_name = "LANGUAGE")]
    languages: Vec<String>,
    /// Only list what is installed
    #[arg(long)]
    list: bool,
    /// Read every installed runtime, and list the digest that it really has
    #[arg(long)]
    check: bool,
    /// Measure this machine's speed for --speed, with its own g++ and python3
    #[arg(long, conflicts_with_all = ["languages", "list", "check", "export", "import", "clear_cache"])]
    calibrate: bool,
    /// Write the installed runtimes to one file
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// Install the runtimes in an exported file
    #[arg(long, value_name = "FILE")]
    import: Option<PathBuf>,
    /// Delete everything that was built from programs, and other versions' runtimes
    #[arg(long)]
    clear_cache: bool,
    #[command(flatten)]
    force: Force,
}

impl Setup {
    pub fn run(self, console: &Console) -> Result<Status> {
        if self.calibrate {
            return super::calibrate::run(console);
        }
        let protection =
            Protection { inputs: self.import.as_slice(), force: self.force.force, ..Protection::default() };
        let export = self.export.as_deref().map(|file| Output::open(file, protection)).transpose()?;
        let builder = new_builder(console, None)?;
        if self.clear_cache {
            builder.home.clear_cache()?;
        }
        self.import.as_deref().map(|file| builder.import(file)).transpose()?;
        let install = |name: &str| builder.warm_up(builder.languages.named(name)?);
        self.languages.iter().try_for_each(|name| install(name))?;
        if self.languages.is_empty()
            && !(self.list || self.check || self.clear_cache)
            && self.export.is_none()
            && self.import.is_none()
        {
            ["cpp", "python"].into_iter().try_for_each(install)?;
            for name in ["rust", "go"] {
                match install(name) {
                    Err(Error::Toolchain(reason)) => console.note(&format!("{name} is left out: {reason}")),
                    result => result?,
                }
            }
        }
        export.map(|file| builder.export(file)).transpose()?;
        if !(self.list || self.check) {
            builder.home.trim();
        }
        self.describe(console, &builder)
    }

    fn describe(&self, console: &Console, builder: &Builder) -> Result<Status> {
        let (mut listed, mut status) = (Vec::new(), Status::Passed);
        let check = if self.check { Check::Full } else { Check::Quick };
        for runtime in Runtime::ALL {
            let folder = builder.installed(runtime);
            let digest =
                folder.as_deref().filter(|_| self.check).map_or_else(|| Ok(runtime.digest().into()), digest_of)?;
            let state = match &folder {
                None => "not installed",
                Some(_) if builder.is_sound(runtime, check) && digest == runtime.digest() => "installed",
                Some(folder) => {
                    console.note(&format!(
                        "{} is damaged; `fuelrun setup` or `setup --import FILE` replaces it",
                        folder.display()
                    ));
                    status = Status::CouldNotJudge;
                    "damaged"
                }
            };
            console.print(&format!("{:<7} {state:<14} {digest:<16.16} {}\n", runtime.name(), runtime.version()));
            listed.push(serde_json::json!({"name": runtime.name(), "version": runtime.version(), "digest": digest, "installed": folder.is_some()}));
        }
        let (home, size, meter) = (&builder.home, builder.home.cache_size(), program::meter([]));
        console.print(&format!(
            "\nhome   {}\ncache  {} of at most {}\nmeter  {meter}\n",
            home.root().display(),
            bytes(size),
            bytes(home.cache_limit)
        ));
        console.document(&serde_json::json!({"schema": fuelrun::jobs::Report::SCHEMA, "meter": meter, "runtimes": listed, "cache": size}));
        Ok(status)
    }
}
