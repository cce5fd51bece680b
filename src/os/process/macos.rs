//! Processes, from `libproc` and `sysctl`. Only the user's own can be read, so a walk up the
//! ancestors ends at `login`.

use std::ffi::OsStr;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::ptr::null_mut;

use super::{Process, ProcessId};

const NO_DEVICE: u32 = u32::MAX;
/// A process with more descriptors has only its lowest listed.
const DESCRIPTOR_LIMIT: usize = 4096;

pub fn namespace() -> Option<u64> {
    Some(1)
}

/// # Safety
/// `T` has to be the record of plain integers that `flavor` fills.
unsafe fn record<T>(pid: i32, flavor: libc::c_int) -> Option<T> {
    let (mut record, size) = (MaybeUninit::<T>::zeroed(), size_of::<T>() as libc::c_int);
    // SAFETY: the buffer has the size given, and is valid as zeroes too.
    unsafe {
        let filled = libc::proc_pidinfo(pid, flavor, 0, record.as_mut_ptr().cast(), size);
        (filled == size).then(|| record.assume_init())
    }
}

pub fn read(pid: i32, namespace: u64) -> Option<Process> {
    // SAFETY: that is the flavor's record, and `getsid` touches no memory.
    let (info, session) =
        unsafe { (record::<libc::proc_bsdinfo>(pid, libc::PROC_PIDTBSDINFO)?, libc::getsid(pid)) };
    let started = info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec;
    (info.pbi_status != libc::SZOMB).then(|| Process {
        id: ProcessId { pid, started, namespace },
        parent: info.pbi_ppid as i32,
        group: info.pbi_pgid as i32,
        session,
        terminal: (info.e_tdev != NO_DEVICE).then_some(info.e_tdev.into()),
        is_stopped: info.pbi_status == libc::SSTOP,
    })
}

pub fn children(pid: i32) -> Vec<i32> {
    let mut pids = [0_i32; 256];
    // SAFETY: the buffer has the size given.
    unsafe { libc::proc_listchildpids(pid, pids.as_mut_ptr().cast(), size_of_val(&pids) as i32) };
    pids.into_iter().filter(|&pid| pid > 0).collect()
}

pub fn arguments(pid: i32) -> Option<Vec<u8>> {
    strings(pid).map(|(arguments, _)| arguments)
}

pub fn environment(pid: i32) -> Option<Vec<u8>> {
    strings(pid).map(|(_, environment)| environment)
}

/// The kernel gives a count, the executable's path, padding, the arguments, the environment.
fn strings(pid: i32) -> Option<(Vec<u8>, Vec<u8>)> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid];
    // With less room than the most that arguments may take it gives their end, and with more it
    // fails.
    // SAFETY: `sysconf` touches no memory.
    let most = unsafe { libc::sysconf(libc::_SC_ARG_MAX) };
    let mut buffer = vec![0_u8; most.try_into().ok()?];
    let mut size = buffer.len();
    // SAFETY: `name` has three entries, and `buffer` has `size` bytes.
    let failed = unsafe {
        libc::sysctl(name.as_mut_ptr(), 3, buffer.as_mut_ptr().cast(), &mut size, null_mut(), 0)
    };
    let (count, strings) = buffer.get(..size).filter(|_| failed == 0)?.split_first_chunk()?;
    let words = strings.split_inclusive(|&byte| byte == 0).skip(1);
    let mut words = words.skip_while(|word| word.len() == 1);
    let arguments =
        words.by_ref().take(u32::from_ne_bytes(*count) as usize).flatten().copied().collect();
    Some((arguments, words.flatten().copied().collect()))
}

pub fn directory(pid: i32) -> Option<PathBuf> {
    // SAFETY: that is the flavor's record.
    let info = unsafe { record::<libc::proc_vnodepathinfo>(pid, libc::PROC_PIDVNODEPATHINFO) }?;
    Some(path_of(&info.pvi_cdir)).filter(|path| path.is_dir())
}

/// There is no way to tell.
pub fn may_be_polling(_: i32) -> bool {
    true
}

pub fn ignored_signals(_: i32) -> Option<u64> {
    None
}

/// `vnode_fdinfowithpath` of `<sys/proc_info.h>`, which `libc` lacks.
#[repr(C)]
struct DescriptorPath {
    /// `proc_fileinfo`: flags, status, offset, type and guard.
    file: [u64; 3],
    vnode: libc::vnode_info_path,
}

const PROC_PIDFDVNODEPATHINFO: libc::c_int = 2;
const _: () = assert!(size_of::<DescriptorPath>() == 1200);

pub fn open_files(pid: i32) -> Vec<PathBuf> {
    let mut all = vec![libc::proc_fdinfo { proc_fd: 0, proc_fdtype: 0 }; DESCRIPTOR_LIMIT];
    let room = size_of_val(all.as_slice()) as libc::c_int;
    // SAFETY: the buffer has the size given.
    let filled =
        unsafe { libc::proc_pidinfo(pid, libc::PROC_PIDLISTFDS, 0, all.as_mut_ptr().cast(), room) };
    all.truncate(usize::try_from(filled).unwrap_or(0) / size_of::<libc::proc_fdinfo>());
    let files = all.iter().filter(|it| it.proc_fdtype == libc::PROX_FDTYPE_VNODE as u32);
    files.filter_map(|file| descriptor_path(pid, file.proc_fd)).collect()
}

fn descriptor_path(pid: i32, fd: i32) -> Option<PathBuf> {
    let mut record = MaybeUninit::<DescriptorPath>::zeroed();
    let size = size_of::<DescriptorPath>() as libc::c_int;
    // SAFETY: the buffer has the size given, and its plain integers are valid as zeroes too.
    let (filled, record) = unsafe {
        let buffer = record.as_mut_ptr().cast();
        (libc::proc_pidfdinfo(pid, fd, PROC_PIDFDVNODEPATHINFO, buffer, size), record.assume_init())
    };
    (filled == size).then(|| path_of(&record.vnode))
}

fn path_of(vnode: &libc::vnode_info_path) -> PathBuf {
    let path = vnode.vip_path.as_flattened().iter().map(|&byte| byte as u8);
    let path: Vec<u8> = path.take_while(|&byte| byte != 0).collect();
    PathBuf::from(OsStr::from_bytes(&path))
}
