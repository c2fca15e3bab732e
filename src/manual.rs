//! The manual, one topic a page. It holds no code to use.

// Being documentation is also what has the pages' code compiled and run by `cargo test`, which leaves
// out those that need a feature that is off.
macro_rules! pages {
    ($($(#[$condition:meta])* $page:ident),* $(,)?) => {$(
        $(#[$condition])*
        #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
        #[doc = include_str!("../docs/rustdoc.html")]
        pub mod $page {}
    )*};
}

pages! {
    architecture,
    bodies,
    browser,
    crowds,
    #[cfg(any(not(doctest), feature = "debug"))]
    debugging,
    determinism,
    graphs,
    links,
    #[cfg(any(not(doctest), all(feature = "tiled", feature = "ldtk")))]
    loaders,
    maps,
    orders,
    performance,
    #[cfg(any(not(doctest), feature = "physics"))]
    physics,
    questions,
    saving,
    strategies,
}
