/// Names of terrains, each with a number of one byte.
#[derive(Debug, Clone, Default)]
pub(crate) struct Terrains(Vec<Box<str>>);

impl Terrains {
    /// A new name gets the next number. `None` once the numbers are used up.
    pub(crate) fn number_of(&mut self, name: &str) -> Option<u8> {
        let known = self.0.iter().position(|known| **known == *name);
        let number = u8::try_from(known.unwrap_or(self.0.len())).ok()?;
        self.0.extend(known.is_none().then(|| name.into()));
        Some(number)
    }

    #[inline]
    pub(crate) fn name_of(&self, number: u8) -> &str {
        &self.0[usize::from(number)]
    }
}
