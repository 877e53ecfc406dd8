mod listening;
mod speech;
