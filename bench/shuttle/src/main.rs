//! The programs of ../workloads.c under shuttle's random scheduler: `workloads NAME RUNS`.
use shuttle::sync::mpsc::{SyncSender, sync_channel};
use shuttle::sync::{Arc, Mutex};
use shuttle::thread::spawn;

fn workers() {
    let (results, collected) = sync_channel::<i32>(0);
    let mut jobs = Vec::new();
    for _ in 0..4 {
        let (sender, own) = sync_channel::<i32>(0);
        let results = results.clone();
        jobs.push(sender);
        spawn(move || own.iter().for_each(|job| results.send(job * job).unwrap()));
    }
    spawn(move || (0..10).for_each(|job| jobs[job % 4].send(job as i32).unwrap()));
    assert_eq!(collected.iter().take(10).sum::<i32>(), 285);
}

fn server() {
    let (requests, inbox) = sync_channel::<(i32, SyncSender<i32>)>(0);
    spawn(move || inbox.iter().for_each(|(value, reply)| reply.send(2 * value).unwrap()));
    let total = Arc::new(Mutex::new(0));
    let clients: Vec<_> = (0..8)
        .map(|_| {
            let (requests, total) = (requests.clone(), total.clone());
            spawn(move || {
                let (reply, answers) = sync_channel(1);
                for i in 0..10 {
                    requests.send((i, reply.clone())).unwrap();
                    let doubled = answers.recv().unwrap();
                    *total.lock().unwrap() += doubled;
                }
            })
        })
        .collect();
    clients.into_iter().for_each(|client| client.join().unwrap());
    assert_eq!(*total.lock().unwrap(), 8 * 10 * 9);
}

fn pipeline() {
    let (source, mut last) = sync_channel::<i32>(0);
    spawn(move || (0..250).for_each(|_| source.send(0).unwrap()));
    for _ in 0..9 {
        let (out, next) = sync_channel(0);
        let input = std::mem::replace(&mut last, next);
        spawn(move || input.iter().for_each(|value| out.send(value + 1).unwrap()));
    }
    assert_eq!(last.iter().sum::<i32>(), 9 * 250);
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let program = match arguments[1].as_str() {
        "workers" => workers,
        "server" => server,
        _ => pipeline,
    };
    shuttle::check_random(program, arguments[2].parse().unwrap());
}
