//! A real `llama-server` on loopback, with the model in `ASSIZE_TEST_GGUF`.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use super::{Invocation, wait_for};

const CONTEXT_TOKENS: &str = "4096";

/// A running `llama-server`. Dropping this value kills the process.
pub struct LlamaServer {
    child: Child,
    pub address: SocketAddr,
    log: tempfile::NamedTempFile,
}

impl LlamaServer {
    /// Starts the server, and returns once the model is loaded.
    pub fn start() -> Self {
        let model = std::env::var_os("ASSIZE_TEST_GGUF").expect("ASSIZE_TEST_GGUF must name a GGUF model file");
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let log = tempfile::NamedTempFile::new().unwrap();
        let child = Command::new("llama-server")
            .args(["--jinja", "--host", "127.0.0.1", "--port", &address.port().to_string()])
            .args(["--threads", "2", "--parallel", "1", "--ctx-size", CONTEXT_TOKENS, "--seed", "1", "--model"])
            .arg(model)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(log.reopen().unwrap())
            .spawn()
            .expect("llama-server must be on the PATH");
        let mut server = Self { child, address, log };
        wait_for("llama-server to load its model", || {
            let ended = server.child.try_wait().unwrap();
            assert!(ended.is_none(), "llama-server ended:\n{}", std::fs::read_to_string(server.log.path()).unwrap());
            server.is_healthy().unwrap_or(false).then_some(())
        });
        server
    }

    fn is_healthy(&self) -> std::io::Result<bool> {
        let mut stream = TcpStream::connect(self.address)?;
        stream.write_all(b"GET /health HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n")?;
        let mut status = [0; 12];
        stream.read_exact(&mut status)?;
        Ok(status.ends_with(b"200"))
    }

    /// Points `invocation` at this server through the API of `provider`, and limits replies to 32 tokens.
    pub fn serve(&self, provider: &str, invocation: Invocation) -> Invocation {
        invocation
            .env("ASSIZE_PROVIDER", provider)
            .env("ASSIZE_BASE_URL", format!("http://{}/v1", self.address))
            .env("ASSIZE_MODEL", "tiny")
            .env("ASSIZE_API_KEY", "none")
            .env("ASSIZE_CONTEXT_TOKENS", CONTEXT_TOKENS)
            .env("ASSIZE_MAX_OUTPUT_TOKENS", "32")
    }

    /// The number of requests that the server has started to process, according to its log.
    pub fn requests_begun(&self) -> usize {
        String::from_utf8_lossy(&std::fs::read(self.log.path()).unwrap()).matches("processing task").count()
    }

    /// Kills the server, to imitate a crash.
    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for LlamaServer {
    fn drop(&mut self) {
        self.kill();
    }
}
