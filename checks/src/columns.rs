use crate::{Call, Case, Direction, Form, Subject};

/// The buffers that [`Call::placed`] asks for, in turn.
const BUFFERS: usize = 5;

/// Memory in which the buffers of calls lie end to end, each kind in a column of its own.
pub struct Columns([Vec<u8>; BUFFERS]);

impl Columns {
    /// Has room for a call of each case.
    pub fn with_room_for(cases: &[Case]) -> Self {
        let room = |case: &Case| {
            [
                &case.nonce,
                &case.ad,
                &case.message,
                &case.ciphertext,
                &case.tag,
            ]
            .map(Vec::len)
            .iter()
            .sum::<usize>()
        };
        Self([(); BUFFERS].map(|()| vec![0; cases.iter().map(room).sum()]))
    }

    /// A call for each case.
    pub fn calls<'c>(
        &mut self,
        subject: Subject,
        cases: &'c [Case],
        direction: Direction,
        form: Form,
    ) -> Vec<Call<'c, &mut [u8]>> {
        let mut columns = self.0.each_mut().map(|column| &mut column[..]);
        let mut kinds = (0..BUFFERS).cycle();
        let mut place = |bytes: Vec<u8>| {
            let column = &mut columns[kinds.next().unwrap()];
            let row = column.split_off_mut(..bytes.len()).unwrap();
            row.copy_from_slice(&bytes);
            row
        };
        let call = |case| Call::placed(subject, case, direction, form, &mut place);
        cases.iter().map(call).collect()
    }
}
