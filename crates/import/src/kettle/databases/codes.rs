//! Why such a step is not imported, and what works otherwise.

samovar_model::codes! {}
