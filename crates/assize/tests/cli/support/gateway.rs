//! A TCP proxy on loopback that records a server's responses, and can drop a connection in mid-reply.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub struct Gateway {
    pub url: String,
    responses: Arc<Mutex<Vec<u8>>>,
}

impl Gateway {
    /// Starts a proxy to `server`. It drops each of the first `cuts` connections after three streamed events.
    pub fn start(server: SocketAddr, cuts: usize) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let gateway = Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), responses: Arc::default() };
        let responses = gateway.responses.clone();
        std::thread::spawn(move || {
            for (serial, client) in listener.incoming().flatten().enumerate() {
                let (upstream, responses) = (TcpStream::connect(server).unwrap(), responses.clone());
                let (mut from, mut to) = (client.try_clone().unwrap(), upstream.try_clone().unwrap());
                std::thread::spawn(move || std::io::copy(&mut from, &mut to));
                std::thread::spawn(move || forward_response(upstream, client, serial < cuts, &responses));
            }
        });
        gateway
    }

    pub fn responses(&self) -> String {
        String::from_utf8_lossy(&self.responses.lock().unwrap()).into_owned()
    }
}

fn forward_response(upstream: TcpStream, mut client: TcpStream, is_cut: bool, responses: &Mutex<Vec<u8>>) {
    const EVENTS_BEFORE_A_CUT: usize = 3;
    let mut events = 0;
    let mut last = 0;
    for byte in std::io::BufReader::new(&upstream).bytes().map_while(Result::ok) {
        responses.lock().unwrap().push(byte);
        events += usize::from([last, byte] == *b"\n\n");
        last = byte;
        if client.write_all(&[byte]).is_err() || (is_cut && events == EVENTS_BEFORE_A_CUT) {
            break;
        }
    }
    let _ = client.shutdown(Shutdown::Both);
    let _ = upstream.shutdown(Shutdown::Both);
}
