//! Gets pinned compilers and sources, through the machine's own package clients where it has them.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::Command;

use globset::GlobSet;
use sha2::{Digest, Sha256};

use super::recipe::{globs, run};
use crate::program::build::rust_sysroot;
use crate::program::{Builder, Progress};
use crate::{At, Error, Result, interrupt};

const ZIG_VERSION: &str = "0.17.1";
/// The wheels for x86-64 and AArch64 Linux.
const ZIG_SHA256: [&str; 2] = [
    "ea6cc5d87b033cf0aedfbc8f9549a908cae6c50ac31f1698188fa48a74524b54",
    "b7c5f02fccd40f89b999ee16a1f5ddced56e6182370f8affe494bcf8a28cf07e",
];
const ZIG_FILES: &[&str] =
    &["zig", "LICENSE", "lib/{include,std,compiler_rt}/**", "lib/compiler_rt.zig", "lib/libc/wasi/**/setjmp/**"];
const RUST_SOURCE: &str = "lib/rustlib/src/rust/library";

/// A `[[source]]` of a recipe.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Source {
    name: String,
    debian: String,
    sha256: String,
    inner: Option<String>,
    upstream: String,
    #[serde(default)]
    keep: Vec<String>,
}

fn check_hash(path: &Path, name: &str, pinned: &[&str]) -> Result<()> {
    let found = hex::encode(Sha256::digest(fs::read(path).at("read", path)?));
    if pinned.contains(&found.as_str()) {
        return Ok(());
    }
    Err(Error::Setup(format!(
        "the download of {name} is damaged (its SHA-256 is {found}); nothing was installed, so try again"
    )))
}

pub(super) fn zig(builder: &Builder, work: &Path) -> Result<()> {
    (builder.progress)(Progress::At("fetching the compiler".into(), 0, 0));
    let pip = |words: &[&str]| {
        let mut command = Command::new("python3");
        // With its temporary files in the work folder, they are swept up with it after a kill.
        command.args(["-m", "pip"]).args(words).current_dir(work).env("TMPDIR", work);
        run(command)
    };
    if pip(&["--version"]).is_err() {
        // The wheel repacks this archive, and the runtime's digest is checked before anything in it runs.
        let (machine, archive) = (std::env::consts::ARCH, work.join("zig.download"));
        let address = format!("https://ziglang.org/download/{ZIG_VERSION}/zig-{machine}-linux-{ZIG_VERSION}.tar.xz");
        download(&address, &archive).map_err(|error| {
            Error::Setup(format!("{error}, or install pip, by which the compiler can be fetched too"))
        })?;
        unpack(&address, &mut File::open(&archive).at("read", &archive)?, None, &globs(ZIG_FILES), &work.join("out"))?;
        return crate::platform::make_executable(&work.join("out/zig")).at("write in", work);
    }
    let requirement = format!("ziglang=={ZIG_VERSION}");
    pip(&["download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest=wheel", &requirement])
        .map_err(|error| Error::Setup(without_traceback(&error.to_string())))?;
    let wheel = work.join("wheel").join(super::files_under(&work.join("wheel")).concat());
    check_hash(&wheel, &requirement, &ZIG_SHA256)?;
    let wanted = globs(ZIG_FILES);
    let mut archive =
        File::open(&wheel).and_then(|file| Ok(zip::ZipArchive::new(io::BufReader::new(file))?)).at("read", &wheel)?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).at("read", &wheel)?;
        let Some(name) = entry.enclosed_name().filter(|_| entry.is_file()) else { continue };
        extract(&name, &mut entry, &wanted, &work.join("out"))?;
    }
    crate::platform::make_executable(&work.join("out/zig")).at("write in", work)
}

/// pip reports a full disk by a traceback, of which only the last line helps.
fn without_traceback(message: &str) -> String {
    match message.split_once("Traceback (most recent call last)") {
        Some((start, rest)) => format!("{start}{}", rest.lines().last().unwrap_or_default()),
        None => message.into(),
    }
}

fn download(address: &str, to: &Path) -> Result<()> {
    let response = ureq::get(address).call().map_err(|error| {
        Error::Setup(format!(
            "cannot download {address}: {error}; check the network, or use `fuelrun setup --import FILE`"
        ))
    })?;
    File::create(to)
        .and_then(|mut file| io::copy(&mut response.into_body().into_reader(), &mut file))
        .at("download", address)
        .map(drop)
}

/// Writes an archive's file under `to`, without its top folder, if it is wanted.
fn extract(name: &Path, content: &mut dyn Read, wanted: &GlobSet, to: &Path) -> Result<()> {
    let name: std::path::PathBuf = name.components().skip(1).collect();
    let is_plain = name.components().all(|part| matches!(part, std::path::Component::Normal(_)));
    if is_plain && (wanted.is_empty() || wanted.is_match(&name)) {
        let path = to.join(name);
        fs::create_dir_all(path.parent().unwrap_or(to))
            .and_then(|()| io::copy(content, &mut File::create(&path)?))
            .at("write", &path)?;
    }
    interrupt::check()
}

/// The Debian mirror that this machine's apt uses.
fn debian_mirror() -> Option<String> {
    let output =
        Command::new("apt-get").args(["indextargets", "--no-release-info", "--format", "$(REPO_URI)"]).output().ok()?;
    String::from_utf8_lossy(&output.stdout).lines().find(|mirror| mirror.ends_with("/debian/")).map(String::from)
}

impl Source {
    /// Unpacks it into a folder of its name.
    pub fn fetch(&self, work: &Path) -> Result<()> {
        let (archive, to) = (work.join(format!("{}.download", self.name)), work.join(&self.name));
        let from_debian = debian_mirror().map(|mirror| {
            let mut command = Command::new("/usr/lib/apt/apt-helper");
            command.arg("download-file").arg(format!("{mirror}pool/main/{}", self.debian)).arg(&archive);
            run(command)
        });
        let (name, inner) = if let Some(Ok(())) = from_debian {
            check_hash(&archive, &self.name, &[&self.sha256])?;
            (&self.debian, self.inner.as_deref())
        } else {
            interrupt::check()?;
            // Debian repacks some of these, so the hash differs. Nothing in them runs on this
            // machine, and the runtime's digest vouches for every byte that is used.
            download(&self.upstream, &archive)?;
            (&self.upstream, None)
        };
        unpack(name, &mut File::open(&archive).at("read", &archive)?, inner, &globs(&self.keep), &to)?;
        fs::remove_file(&archive).at("remove", &archive)
    }
}

fn unpack(name: &str, packed: &mut dyn Read, inner: Option<&str>, wanted: &GlobSet, to: &Path) -> Result<()> {
    let stream: Box<dyn Read> = if name.ends_with(".xz") {
        Box::new(liblzma::read::XzDecoder::new_multi_decoder(packed))
    } else {
        Box::new(flate2::read::GzDecoder::new(packed))
    };
    for entry in tar::Archive::new(stream).entries().at("unpack", name)? {
        let mut entry = entry.at("unpack", name)?;
        let path = entry.path().at("unpack", name)?.into_owned();
        match inner {
            Some(inner) if path.ends_with(inner) => return unpack(inner, &mut entry, None, wanted, to),
            None if entry.header().entry_type().is_file() => extract(&path, &mut entry, wanted, to)?,
            _ => {}
        }
    }
    Ok(())
}

/// Copies the source of Rust's standard library to `rust`: rustup's, or else conda-forge's.
pub(super) fn rust_source(builder: &Builder, work: &Path) -> Result<()> {
    let version = crate::program::build::RUST_VERSION;
    let mut library = rust_sysroot(builder)?.join(RUST_SOURCE);
    if !library.exists() {
        let client = ["micromamba", "mamba", "conda"].into_iter().find_map(|name| which::which(name).ok());
        let missing = || {
            Error::Toolchain(format!(
                "Rust in the sandbox needs the library's source; run `rustup component add rust-src --toolchain {version}`"
            ))
        };
        let mut command = Command::new(client.ok_or_else(missing)?);
        command.args([
            "create",
            "--yes",
            "--quiet",
            "--no-deps",
            "--override-channels",
            "--channel=conda-forge",
            &format!("rust-src={version}"),
        ]);
        command.arg("--prefix").arg(work.join("conda")).current_dir(work);
        run(command).map_err(|error| Error::Setup(format!("{error}\n{}", missing())))?;
        library = work.join("conda").join(RUST_SOURCE);
    }
    super::files_under(&library)
        .iter()
        .try_for_each(|name| super::recipe::copy(&library.join(name), &work.join("rust").join(name)))
}
