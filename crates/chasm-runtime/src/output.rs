//! Where `print` writes.

use std::io::{self, BufWriter, LineWriter, Write};

pub struct Output(Box<dyn Write>);

impl Output {
    /// Writes in large blocks, for files and pipes.
    pub fn buffered(writer: impl Write + 'static) -> Output {
        Output(Box::new(BufWriter::with_capacity(32 << 10, writer)))
    }

    /// Writes each line at once, for someone who is watching.
    pub fn by_line(writer: impl Write + 'static) -> Output {
        Output(Box::new(LineWriter::new(writer)))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
