//! Shows a file under the user's name for it, in text that was written under another name.

use std::borrow::Cow;

/// What Go and Python write before the name of a file in the program's own folder.
const OWN_FOLDERS: [&[u8]; 3] = [b"./", b"/src/", b"command-line-arguments/"];

/// The two names of a source file.
#[derive(Debug)]
pub struct FileAlias {
    /// The name that its compiler was given, and that the program knows.
    pub built_as: String,
    /// The name that the user gave it.
    pub shown_as: String,
}

impl FileAlias {
    /// The text with the user's name wherever it names the file.
    pub fn restore<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        let (mut restored, mut copied) = (Vec::new(), 0);
        for start in memchr::memmem::find_iter(text, &self.built_as) {
            let end = start + self.built_as.len();
            if is_whole_name(&text[..start], &text[end..]) {
                restored.extend_from_slice(&text[copied..start]);
                restored.extend_from_slice(self.shown_as.as_bytes());
                copied = end;
            }
        }
        if copied == 0 {
            return Cow::Borrowed(text);
        }
        restored.extend_from_slice(&text[copied..]);
        Cow::Owned(restored)
    }

    /// The same, for a message.
    pub fn restore_in(&self, message: &str) -> String {
        String::from_utf8_lossy(&self.restore(message.as_bytes())).into_owned()
    }
}

/// Whether what stands between two texts is a name of its own, unlike in `domain.c` or `unittest/main.py`.
fn is_whole_name(before: &[u8], after: &[u8]) -> bool {
    let continues_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let is_in_other_folder = before.ends_with(b"/") && !OWN_FOLDERS.iter().any(|folder| before.ends_with(folder));
    !(before.last().is_some_and(continues_name) || after.first().is_some_and(continues_name) || is_in_other_folder)
}
