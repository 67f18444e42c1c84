//! The file format over Python's file objects. `sealane._file` makes real file objects of these.

use std::io::{self, Read, Seek, SeekFrom, Write};

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::{intern, types::PyBytes};
use sealane_file::{Cipher, Header, Key, Passphrase, parse_key_file};

use crate::buffer::{Input, Output, released};
use crate::catalogue::chosen_backend;
use crate::error::OrRaise;

/// A Python file, whose exceptions travel inside `io::Error` and come out as they were.
struct File(Py<PyAny>);

impl File {
    fn with<T>(&self, call: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T>) -> io::Result<T> {
        Python::attach(|py| call(self.0.bind(py))).map_err(io::Error::other)
    }
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.with(|file| {
            let bytes: Input = file
                .call_method1(intern!(file.py(), "read"), (buffer.len(),))?
                .extract()?;
            let too_many =
                || PyOSError::new_err("the file's read() gave more bytes than were asked for");
            buffer
                .get_mut(..bytes.len())
                .ok_or_else(too_many)?
                .copy_from_slice(&bytes);
            Ok(bytes.len())
        })
    }
}

impl Seek for File {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.with(|file| {
            match target {
                SeekFrom::Start(position) => file.call_method1("seek", (position,)),
                SeekFrom::Current(step) => file.call_method1("seek", (step, 1)),
                SeekFrom::End(step) => file.call_method1("seek", (step, 2)),
            }?;
            file.call_method0("tell")?.extract()
        })
    }
}

impl Write for File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with(|file| {
            let py = file.py();
            let written = file.call_method1(intern!(py, "write"), (PyBytes::new(py, bytes),))?;
            match written.extract()? {
                Some(written) if written <= bytes.len() => Ok(written),
                _ => Err(PyOSError::new_err(
                    "the file's write() must return the number of bytes that it took",
                )),
            }
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.with(|file| file.call_method0("flush").map(drop))
    }
}

/// A key or a passphrase for files.
#[pyclass(frozen, module = "sealane._native")]
pub(crate) struct Secret(sealane_file::Secret);

#[pymethods]
impl Secret {
    #[staticmethod]
    fn from_key(key: Input<'_>) -> PyResult<Self> {
        let wrong_size = |_| {
            PyValueError::new_err(format!(
                "a file's key has {} bytes, not {}",
                Key::LEN,
                key.len()
            ))
        };
        let key = Key::from_bytes((*key).try_into().map_err(wrong_size)?);
        Ok(Self(sealane_file::Secret::Key(key)))
    }

    #[staticmethod]
    fn from_key_file(content: Input<'_>) -> PyResult<Self> {
        let key = parse_key_file(&content)
            .map_err(|error| PyValueError::new_err(format!("key file: {error}")))?;
        Ok(Self(sealane_file::Secret::Key(key)))
    }

    #[staticmethod]
    fn from_passphrase(passphrase: &str) -> PyResult<Self> {
        let passphrase = Passphrase::new(passphrase).or_raise()?;
        Ok(Self(sealane_file::Secret::Passphrase(passphrase)))
    }

    /// The plaintext in a whole file of this size, or `None` if no whole file has it.
    fn unverified_plaintext_len(&self, file_len: u64) -> Option<u64> {
        self.0.unverified_plaintext_len(file_len).ok()
    }
}

/// Decrypts from a Python file.
#[pyclass(module = "sealane._native")]
pub(crate) struct Reader(Box<sealane_file::Reader<File>>);

#[pymethods]
impl Reader {
    #[new]
    fn new(py: Python<'_>, source: Py<PyAny>, secret: &Secret) -> PyResult<Self> {
        let (mut source, backend) = (File(source), chosen_backend()?);
        let header = Header::read_from(&mut source).or_raise()?;
        let reader =
            py.detach(|| sealane_file::Reader::after_header(source, header, &secret.0, backend));
        Ok(Self(Box::new(reader.or_raise()?)))
    }

    fn readinto(&mut self, py: Python<'_>, mut buffer: Output<'_>) -> PyResult<usize> {
        let buffer = buffer.apart_from(&[])?;
        released(py, buffer.len(), || self.0.read(buffer)).or_raise()
    }

    fn seek(&mut self, position: u64) -> PyResult<u64> {
        self.0.seek(SeekFrom::Start(position)).or_raise()
    }

    fn tell(&mut self) -> PyResult<u64> {
        self.0.stream_position().or_raise()
    }

    fn size(&mut self) -> PyResult<u64> {
        self.0.plaintext_len().or_raise()
    }
}

/// Encrypts to a Python file.
#[pyclass(module = "sealane._native")]
pub(crate) struct Writer(Option<Box<sealane_file::Writer<File>>>);

#[pymethods]
impl Writer {
    #[new]
    fn new(
        py: Python<'_>,
        sink: Py<PyAny>,
        secret: &Secret,
        cipher: Option<&str>,
    ) -> PyResult<Self> {
        let (cipher, backend) = (Self::cipher(cipher)?, chosen_backend()?);
        let writer =
            py.detach(|| sealane_file::Writer::with_cipher(File(sink), &secret.0, cipher, backend));
        Ok(Self(Some(Box::new(writer.or_raise()?))))
    }

    /// Raises unless files can use the cipher.
    #[staticmethod]
    fn check_cipher(name: Option<&str>) -> PyResult<()> {
        Self::cipher(name).map(drop)
    }

    fn write(&mut self, py: Python<'_>, data: Input<'_>) -> PyResult<usize> {
        let (writer, data) = (self.0.as_mut().ok_or_else(finished)?, &*data);
        released(py, data.len(), || writer.write_all(data)).or_raise()?;
        Ok(data.len())
    }

    fn tell(&self) -> PyResult<u64> {
        Ok(self.0.as_ref().ok_or_else(finished)?.plaintext_len())
    }

    fn finish(&mut self) -> PyResult<()> {
        self.0
            .take()
            .ok_or_else(finished)?
            .finish()
            .map(drop)
            .or_raise()
    }
}

impl Writer {
    fn cipher(name: Option<&str>) -> PyResult<Cipher> {
        let Some(name) = name else {
            return Ok(Cipher::default());
        };
        Cipher::by_name(name).ok_or_else(|| {
            let names: Vec<_> = Cipher::all().iter().map(|cipher| cipher.name()).collect();
            PyValueError::new_err(format!(
                "files cannot use {name:?}; they can use {}",
                names.join(", ")
            ))
        })
    }
}

fn finished() -> PyErr {
    PyValueError::new_err("I/O operation on closed file")
}
