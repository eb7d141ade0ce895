// REQUIRES: rustc
// RUN: env RUSTC_BOOTSTRAP=1 rustc -Zllvm-plugins=%plugin -Copt-level=3 -Ccodegen-units=1 \
// RUN:   -Ctarget-cpu=x86-64-v2 -Cremark=rvtti-split-vectorize %s -o %t 2>&1 | FileCheck %s
// RUN: %t

// CHECK-DAG: vectorized a search,
#[inline(never)]
fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

// CHECK-DAG: vectorized a search for a minimum or maximum
#[inline(never)]
fn greatest(values: &[u8]) -> Option<usize> {
    values.iter().enumerate().max_by_key(|entry| entry.1).map(|entry| entry.0)
}

// CHECK-DAG: vectorized a compaction
#[inline(never)]
fn keep_odd(to: &mut [u8], values: &[u8]) -> usize {
    let mut length = 0;
    values.iter().filter(|&&value| value % 2 == 1).for_each(|&value| {
        to[length] = value;
        length += 1;
    });
    length
}

fn main() {
    let count = std::hint::black_box(1000);
    let values: Vec<u8> = (0..count).map(|at| at as u8).collect();
    let mut odd = vec![0; count / 2];
    assert_eq!(common_prefix(&values[..600], &[&values[256..812], &[7; 99]].concat()), 556);
    assert_eq!(greatest(&values), Some(767));
    assert_eq!(keep_odd(&mut odd, &values), 500);
    assert!(odd.iter().enumerate().all(|(at, &value)| value == (2 * at + 1) as u8));

    // A bounds check still fails where it should, with all elements before it stored.
    let mut short = [0; 100];
    let attempt = std::panic::AssertUnwindSafe(|| keep_odd(&mut short, &values));
    assert!(std::panic::catch_unwind(attempt).is_err());
    assert_eq!(short, odd[..100]);
}
