//! The library's one error type.

/// What every fallible call returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a message that names the bone, frame or field at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    /// Where in the message the fault starts, after its place.
    fault_start: usize,
    candidates: Vec<usize>,
}

/// The class of an [`Error`], for callers that react to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The setup is malformed, or names something that the skeleton lacks.
    Setup,
    /// A pose holds a value that is not finite, or is too large to solve.
    Pose,
    /// An argument is out of range, or a buffer has the wrong length.
    Argument,
    /// The call came out of order, such as a step before a start.
    State,
    /// The work exceeds a documented limit.
    Limit,
    /// Memory ran out.
    Memory,
    /// The caller cancelled the work.
    Cancelled,
}

impl Error {
    /// Makes an error. A [`Stream`](crate::Stream) uses this to stop a bake.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), fault_start: 0, candidates: Vec::new() }
    }

    /// The class of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The message without the place in the setup that leads it, for a caller that has its own
    /// name for that place, such as a flag. It is public only for the command line.
    #[doc(hidden)]
    pub fn fault(&self) -> &str {
        &self.message[self.fault_start..]
    }

    /// If a name in the setup is ambiguous, the nodes that it fits. Otherwise none.
    pub fn candidates(&self) -> &[usize] {
        &self.candidates
    }

    pub(crate) fn about(self, candidates: &[usize]) -> Self {
        Self { candidates: candidates.to_vec(), ..self }
    }

    /// The same failure, led by its place in the setup.
    pub(crate) fn at(&self, place: &str) -> Self {
        let message = format!("{place}: {}", self.message);
        Self { fault_start: message.len() - self.fault().len(), message, ..self.clone() }
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "the bake was cancelled")
    }

    pub(crate) fn setup(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Setup, message)
    }

    pub(crate) fn argument(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Argument, message)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }
}

/// Allocates a buffer whose size the caller controls. Running out of memory is an error here,
/// because an abort would take the host down with it.
pub(crate) fn try_filled<T: Clone>(value: T, count: usize, what: &str) -> Result<Vec<T>> {
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(count).map_err(|_| {
        let megabytes = count.saturating_mul(size_of::<T>()) >> 20;
        Error::new(ErrorKind::Memory, format!("not enough memory for {what} ({megabytes} MB)"))
    })?;
    buffer.resize(count, value);
    Ok(buffer)
}
