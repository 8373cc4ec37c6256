//! The client's side of GSSAPI, from MIT's library. It is loaded at first use, so that the program starts without it.
#![allow(unsafe_code, reason = "a C library")]

use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use libloading::Library;
use samovar_model::hadoop::Hadoop;

const LIBRARY: &str = if cfg!(windows) {
    "gssapi64.dll"
} else if cfg!(target_os = "macos") {
    "libgssapi_krb5.dylib"
} else {
    "libgssapi_krb5.so.2"
};

/// Mutual authentication, sequencing, privacy and integrity.
const FLAGS: u32 = 2 | 8 | 16 | 32;
const INITIATE: c_int = 1;
const CONTINUE: u32 = 1;

type Handle = *mut c_void;
const NONE: Handle = null_mut();

#[repr(C)]
struct Buffer(usize, *const u8);

#[repr(C)]
struct Store(u32, *const [*const c_char; 2]);

fn library() -> io::Result<&'static Library> {
    // SAFETY: loading MIT Kerberos has no conditions.
    static LOADED: LazyLock<Result<Library, libloading::Error>> = LazyLock::new(|| unsafe { Library::new(LIBRARY) });
    LOADED.as_ref().map_err(|_| io::Error::other(format!("MIT Kerberos ({LIBRARY}) is not installed")))
}

/// Calls a function, giving it the place for its minor status first. Gives its two statuses.
macro_rules! call {
    ($name:ident($($value:expr => $kind:ty),*)) => {
        library().and_then(|library| {
            let mut minor = 0;
            // SAFETY: the signatures are those of RFC 2744, and each pointer outlives its call.
            let major = unsafe {
                let function = library.get::<unsafe extern "C" fn(*mut u32, $($kind),*) -> u32>(stringify!($name));
                function.map_err(io::Error::other)?(&mut minor, $($value),*)
            };
            Ok((major, minor))
        })
    };
}

impl Buffer {
    fn of(bytes: &[u8]) -> Self {
        Self(bytes.len(), bytes.as_ptr())
    }

    /// Copies and frees what `fill` has the library write.
    fn filled<T>(fill: impl FnOnce(&mut Self) -> io::Result<T>) -> io::Result<(T, Vec<u8>)> {
        let mut buffer = Self(0, null());
        let result = fill(&mut buffer);
        // SAFETY: the library has allocated so many bytes.
        let bytes =
            if buffer.0 == 0 { Vec::new() } else { unsafe { std::slice::from_raw_parts(buffer.1, buffer.0) }.to_vec() };
        call!(gss_release_buffer(&mut buffer => *mut Buffer))?;
        Ok((result?, bytes))
    }
}

fn check((major, minor): (u32, u32)) -> io::Result<u32> {
    if major >> 16 == 0 {
        return Ok(major);
    }
    let (code, kind) = if minor == 0 { (major, 1) } else { (minor, 2) };
    let (_, text) = Buffer::filled(
        |text| call!(gss_display_status(code => u32, kind => c_int, NONE => Handle, &mut 0 => *mut u32, text => *mut Buffer)),
    )?;
    Err(io::Error::other(format!("Kerberos: {}", String::from_utf8_lossy(&text))))
}

pub struct Context {
    /// The server's, and the client's if it is given.
    names: [Handle; 2],
    credential: Handle,
    context: Handle,
}

// SAFETY: the handles are used by one thread at a time.
unsafe impl Send for Context {}

impl Context {
    pub fn new(server: &str, login: &Hadoop) -> io::Result<Self> {
        let mut this = Self { names: [NONE; 2], credential: NONE, context: NONE };
        for (name, handle) in [server].into_iter().chain(login.principal.as_deref()).zip(&mut this.names) {
            let name = Buffer::of(name.as_bytes());
            check(call!(gss_import_name(&name => *const Buffer, NONE => Handle, handle => *mut Handle))?)?;
        }
        let Some(principal) = &login.principal else { return Ok(this) };
        // The tickets of a keytab are kept in memory, and never take the place of the user's own.
        let (keytab, cache) = (
            CString::new(login.keytab.clone().unwrap_or_default())?,
            CString::new(format!("MEMORY:samovar-{principal}"))?,
        );
        let pairs = [[c"client_keytab".as_ptr(), keytab.as_ptr()], [c"ccache".as_ptr(), cache.as_ptr()]];
        let store = Store(if login.keytab.is_some() { 2 } else { 0 }, pairs.as_ptr());
        check(call!(gss_acquire_cred_from(
            this.names[1] => Handle, 0 => u32, NONE => Handle, INITIATE => c_int, &store => *const Store,
            &mut this.credential => *mut Handle, NONE => Handle, NONE => Handle
        ))?)?;
        Ok(this)
    }

    /// Whether the server must say more, and the answer to its token.
    pub fn step(&mut self, token: &[u8]) -> io::Result<(bool, Vec<u8>)> {
        Buffer::filled(|answer| {
            let status = call!(gss_init_sec_context(
                self.credential => Handle, &mut self.context => *mut Handle, self.names[0] => Handle, NONE => Handle,
                FLAGS => u32, 0 => u32, NONE => Handle, &Buffer::of(token) => *const Buffer, NONE => Handle,
                answer => *mut Buffer, NONE => Handle, NONE => Handle
            ));
            Ok(check(status?)? & CONTINUE != 0)
        })
    }

    pub fn wrap(&mut self, bytes: &[u8], encrypts: bool) -> io::Result<Vec<u8>> {
        let wrapped = Buffer::filled(|out| {
            check(call!(gss_wrap(
                self.context => Handle, encrypts.into() => c_int, 0 => u32, &Buffer::of(bytes) => *const Buffer,
                NONE => Handle, out => *mut Buffer
            ))?)
        });
        Ok(wrapped?.1)
    }

    pub fn open(&mut self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        let opened = Buffer::filled(|out| {
            check(call!(gss_unwrap(
                self.context => Handle, &Buffer::of(bytes) => *const Buffer, out => *mut Buffer, NONE => Handle, NONE => Handle
            ))?)
        });
        Ok(opened?.1)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let _ = call!(gss_delete_sec_context(&mut self.context => *mut Handle, NONE => Handle));
        let _ = call!(gss_release_cred(&mut self.credential => *mut Handle));
        self.names.iter_mut().for_each(|name| drop(call!(gss_release_name(name => *mut Handle))));
    }
}
