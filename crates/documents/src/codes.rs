//! Problems of these steps.

samovar_model::codes! {}
