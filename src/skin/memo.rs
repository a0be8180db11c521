//! Keeps a result that is dear to make, for as long as it is asked for in the same way.

use std::sync::{Arc, Mutex, PoisonError};

/// The last value that was made, and its key.
#[derive(Debug)]
pub(crate) struct Memo<K, V>(Mutex<Option<(K, Arc<V>)>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<K: PartialEq, V> Memo<K, V> {
    /// The value for a `key`, which must hold all that may change what `make` gives.
    pub(crate) fn get(&self, key: K, make: impl FnOnce(&K) -> V) -> Arc<V> {
        // A panic in `make` leaves the last entry whole.
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = last.as_ref().filter(|(known, _)| *known == key) {
            return Arc::clone(value);
        }
        let value = Arc::new(make(&key));
        *last = Some((key, Arc::clone(&value)));
        value
    }
}
