fn main() -> std::process::ExitCode {
    ray_wrap::main()
}
