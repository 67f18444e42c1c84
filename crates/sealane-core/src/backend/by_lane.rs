//! The messages that share a vector, or one field of each.

use core::array::from_fn;
use core::hint::select_unpredictable;
use core::marker::PhantomData;
use core::ops::{Index, IndexMut};
use core::ptr::NonNull;

/// An item for each of `N` lanes.
///
/// The last lane may have no item of its own, and then it *repeats* the lane before it. Both lanes read
/// the same bytes and write the same results, so a kernel for four messages also runs three. The kernel
/// must load a step's input for every lane before it stores any of that step's output, and each of its
/// writes must be harmless when it is done twice.
pub struct ByLane<'g, T, const N: usize> {
    // Each item is borrowed exclusively for `'g`, and only the last two pointers can be equal. With an
    // `Option<&mut T>` for the last lane, every use would test it, which slows full groups by 2%.
    items: [NonNull<T>; N],
    borrow: PhantomData<&'g mut T>,
}

impl<'g, T, const N: usize> ByLane<'g, T, N> {
    /// Gives each lane an item of its own.
    #[inline(always)]
    pub fn new(items: [&'g mut T; N]) -> Self {
        let mut items = items.into_iter();
        Self::from_pointers(|_| items.next().expect("there are N items").into())
    }

    /// Takes `N - 1` items, and lets the last lane repeat the one before it.
    #[inline(always)]
    pub fn repeating(items: &'g mut [&mut T]) -> Self {
        assert!(items.len() == N - 1);
        let mut latest = NonNull::dangling();
        Self::from_pointers(|lane| {
            // With one lane there is nothing to repeat, and the index then panics.
            if lane == 0 || lane < N - 1 {
                latest = NonNull::from(&mut *items[lane]);
            }
            latest
        })
    }

    /// Makes the items of a pair change lanes, with no branch.
    #[inline(always)]
    pub fn swap_if(&mut self, condition: bool) {
        assert!(N == 2);
        let (first, second) = (self.items[0], self.items[N - 1]);
        self.items[0] = select_unpredictable(condition, second, first);
        self.items[N - 1] = select_unpredictable(condition, first, second);
    }

    #[inline(always)]
    fn from_pointers(pointer_for: impl FnMut(usize) -> NonNull<T>) -> Self {
        Self {
            items: from_fn(pointer_for),
            borrow: PhantomData,
        }
    }

    /// A value from each lane's item. The standard `array::map` may stay a call, around which a kernel
    /// would spill its whole state.
    #[inline(always)]
    pub fn each<'s, U>(&'s self, value: impl Fn(&'s T) -> U) -> [U; N] {
        // Indexing in place of this iterator changes the compiler's choice of registers, and slows long
        // HiAE messages by 6% on backends with sixteen vector registers.
        let mut items = self.iter();
        from_fn(
            #[inline(always)]
            |_| value(items.next().expect("there are N items")),
        )
    }

    /// One field of each item, in the same lanes. It panics if the field does not lie within its item.
    #[inline(always)]
    pub fn field<U>(&mut self, field: impl Fn(&mut T) -> &mut U) -> ByLane<'_, U, N> {
        const { assert!(size_of::<U>() > 0) };
        let mut offset = 0;
        ByLane::from_pointers(
            #[inline(always)]
            |lane| {
                let item = self.items[lane];
                let repeats = lane > 0 && lane == N - 1 && item == self.items[lane - 1];
                if !repeats {
                    let address = NonNull::from(field(&mut self[lane])).addr().get();
                    offset = address.wrapping_sub(item.addr().get());
                    assert!(offset <= const { size_of::<T>() - size_of::<U>() });
                }
                // SAFETY: the offset is within the item. `field` has lent out the `U` there, and does not
                // see the item again.
                unsafe { item.byte_add(offset).cast() }
            },
        )
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        // SAFETY: the items are borrowed, and changing one takes `&mut self`.
        self.items.iter().map(|item| unsafe { item.as_ref() })
    }
}

impl<T, const N: usize> Index<usize> for ByLane<'_, T, N> {
    type Output = T;

    #[inline(always)]
    fn index(&self, lane: usize) -> &T {
        // SAFETY: the item is borrowed, and changing it through any lane takes `&mut self`.
        unsafe { self.items[lane].as_ref() }
    }
}

impl<T, const N: usize> IndexMut<usize> for ByLane<'_, T, N> {
    #[inline(always)]
    fn index_mut(&mut self, lane: usize) -> &mut T {
        // SAFETY: the item is borrowed exclusively, and `&mut self` ends any view through another lane.
        unsafe { self.items[lane].as_mut() }
    }
}
