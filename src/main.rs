#[path = "host/allocator.rs"]
mod allocator;

#[global_allocator]
static ALLOCATOR: allocator::Recycler = allocator::Recycler;

fn main() -> std::process::ExitCode {
    courselisp::main()
}
