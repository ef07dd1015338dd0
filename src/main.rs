fn main() -> std::process::ExitCode {
    courselisp::main()
}
