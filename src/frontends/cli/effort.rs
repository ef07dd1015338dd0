//! The limits under which `mark` and `course` run other people's code.

use std::num::NonZeroUsize;
use std::time::Duration;

use super::units;
use crate::teaching::batch;
use crate::teaching::confinement::Limits;
use crate::teaching::marking::examiner::Plan;

#[derive(clap::Args)]
pub struct Effort {
    /// The processor time for one example
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = units::seconds)]
    time_limit: Duration,
    /// The most live data, in megabytes or with a unit
    #[arg(long, value_name = "SIZE", default_value = "256M", value_parser = units::bytes)]
    memory_limit: usize,
    /// The most output from one example, in megabytes or with a unit
    #[arg(long, value_name = "SIZE", default_value = "1M", value_parser = units::bytes)]
    output_limit: usize,
    /// Hand-ins to mark at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Effort {
    pub fn plan(&self) -> Plan {
        let limits =
            Limits { time: self.time_limit, memory: self.memory_limit, output: self.output_limit };
        Plan { limits, jobs: batch::job_count(self.jobs), wants_findings: false, explanations: 0 }
    }
}
