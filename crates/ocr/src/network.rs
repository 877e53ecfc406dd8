//! Running a model, on as many threads as help.

use crate::grey::Grey;
use rten::{Model, ModelOptions, RunOptions, ThreadPool, Value, op_registry};
use std::{
    fmt::Display,
    num::NonZero,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};
use tapline_base::{Words, words};

/// Phones have about this many fast cores, and each thread takes memory of its own.
pub const MAX_THREADS: usize = 4;

pub struct Network(Model);

/// A model's answer for one picture.
pub struct Output<const N: usize> {
    pub shape: [usize; N],
    pub values: Vec<f32>,
}

impl Network {
    pub fn load(path: &Path) -> Result<Self, Words> {
        // Only what the two models use: the linker then leaves out the rest of rten.
        let operators = op_registry!(
            Add,
            AveragePool,
            BatchNormalization,
            Concat,
            Conv,
            ConvTranspose,
            Div,
            Erf,
            GlobalAveragePool,
            HardSigmoid,
            Identity,
            MatMul,
            MaxPool,
            Mul,
            Pow,
            ReduceMean,
            Relu,
            Reshape,
            Resize,
            Shape,
            Sigmoid,
            Slice,
            Softmax,
            Sqrt,
            Squeeze,
            Sub,
            Transpose,
            Unsqueeze
        );
        let loaded = ModelOptions::with_ops(operators).load_file(path);
        loaded.map(Self).map_err(|error| {
            let path = path.display();
            words!(
                "{path} cannot be loaded: {error}. Send /reader, or run `tapline reader`, to fetch it again.",
                "无法加载 {path}：{error}。发送 /reader 或运行 `tapline reader` 可重新下载。"
            )
        })
    }

    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.0.metadata().get(key)
    }

    pub fn run<const N: usize>(&self, picture: &Grey, worker: &Worker) -> Result<Output<N>, Words> {
        let plane: Vec<f32> = picture.pixels.iter().map(|pixel| f32::from(*pixel) / 127.5 - 1.0).collect();
        let input =
            Value::from_shape([1, 3, picture.height, picture.width], plane.repeat(3)).map_err(failed)?;
        let mut options = RunOptions::default();
        options.thread_pool = Some(worker.0.clone());
        let output = self.0.run_one(input.into(), Some(options)).map_err(failed)?;
        let (shape, values) = output.into_shape_vec().map_err(failed)?;
        Ok(Output { shape, values })
    }
}

pub fn failed(error: impl Display) -> Words {
    words!("Reading the screen's text failed: {error}", "识别屏幕文字失败：{error}")
}

/// One thread. Whole jobs are shared out, since threads that share each layer of so small a model
/// spend much of their time waiting for each other.
pub struct Worker(Arc<ThreadPool>);

pub struct Workers(Vec<Worker>);

impl Workers {
    pub fn new() -> Self {
        let count = std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
        Self((0..count).map(|_| Worker(Arc::new(ThreadPool::with_num_threads(1)))).collect())
    }

    /// The results, in the order of the jobs, of which at most `threads` run at once.
    pub fn map<Job: Sync, Done: Send>(
        &self,
        jobs: &[Job],
        threads: usize,
        work: impl Fn(&Job, &Worker) -> Result<Done, Words> + Sync,
    ) -> Result<Vec<Done>, Words> {
        let next = AtomicUsize::new(0);
        let results = parking_lot::Mutex::new(Vec::with_capacity(jobs.len()));
        let take_jobs = |worker: &Worker| {
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(job) = jobs.get(index) else { break };
                let result = work(job, worker);
                results.lock().push((index, result));
            }
        };
        std::thread::scope(|scope| {
            for worker in self.0.iter().take(threads.min(jobs.len())) {
                scope.spawn(|| worker.0.run(|| take_jobs(worker)));
            }
        });
        let mut results = results.into_inner();
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
