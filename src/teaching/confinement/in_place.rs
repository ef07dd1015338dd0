//! A browser has no processes, so there a room's interpreter runs in its owner's thread.

use super::messages::{MachineFault, Reply, Request, Terms};
use super::occupant::Occupant;

pub(super) struct Worker(Occupant);

impl Worker {
    pub fn start(terms: &Terms) -> Result<Worker, MachineFault> {
        Ok(Worker(Occupant::new(terms.clone())))
    }

    pub fn ask(&mut self, request: &Request) -> Result<Reply, MachineFault> {
        match self.0.answer(request) {
            Reply::Failed(fault) => Err(fault),
            reply => Ok(reply),
        }
    }
}
