//! The service's client, which tries again when a request times out.

use std::net::SocketAddr;
use std::time::Duration;

use reqwest::{RequestBuilder, Response, Result, StatusCode};

/// It doubles with each try.
const FIRST_TIMEOUT: Duration = Duration::from_millis(20);
const TRIES: u32 = 10;

pub struct Client {
    http: reqwest::Client,
    address: SocketAddr,
    keys: u64,
}

async fn send(request: RequestBuilder) -> Result<Response> {
    let mut timeout = FIRST_TIMEOUT;
    for _ in 1..TRIES {
        let again = request.try_clone().expect("no request has a stream for its body");
        match tokio::time::timeout(timeout, again.send()).await {
            Ok(answer) => return answer,
            Err(_) => timeout *= 2,
        }
    }
    request.timeout(timeout).send().await
}

impl Client {
    pub fn new(address: SocketAddr) -> Result<Self> {
        Ok(Self { http: reqwest::Client::builder().no_proxy().build()?, address, keys: 0 })
    }

    /// The id of the order that was changed, or `None` if the service refused.
    pub async fn post(&mut self, action: &str, number: i64) -> Result<Option<i64>> {
        self.keys += 1;
        let request = self.http.post(format!("http://{}/{action}/{number}", self.address));
        let response = send(request.header("Idempotency-Key", self.keys)).await?;
        match response.status() {
            StatusCode::CONFLICT => Ok(None),
            _ => response.error_for_status()?.json().await,
        }
    }

    pub async fn orders(&self) -> Result<Vec<(i64, u32, bool)>> {
        let response = send(self.http.get(format!("http://{}/orders", self.address))).await?;
        response.error_for_status()?.json().await
    }
}
