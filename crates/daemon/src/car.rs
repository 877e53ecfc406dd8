//! The car follows its settings, and is a tool while there is one.

use crate::{Daemon, Wiring};
use schemars::JsonSchema;
use serde::Deserialize;
use std::time::Duration;
use tapline_base::{Words, words};
use tapline_car::{Car, Direction, HttpTransport, LONGEST_MOVE, SPOKEN_MOVE};
use tapline_steps::{Lease, StepError, StepOutput, Tool};

pub(crate) const TOOL_NAME: &str = "drive_car";

impl Daemon {
    /// Fails, saying how to set one, if there is no car.
    pub fn car(&self) -> Result<Car, Words> {
        self.wiring().car.clone().ok_or_else(no_car)
    }

    /// Replaces the car with the one that the settings in `wiring` describe.
    pub(crate) fn configure_car(&self, wiring: &mut Wiring) {
        let (settings, executor) = (&wiring.settings.car, self.gateway().executor());
        if let Some(old) = wiring.car.take() {
            tokio::spawn(old.close());
        }
        let link =
            settings.address().map(|url| HttpTransport::new(url, self.clock().clone(), self.host().clone()));
        wiring.car =
            link.ok().map(|link| Car::start(link, settings, self.clock().clone(), self.host().clone()));
        match &wiring.car {
            Some(car) => {
                car.mark_moves_with(self.gateway().folder().path().join("car-moving"));
                executor.add_with::<DriveCar>(car.clone());
            }
            None => executor.remove::<DriveCar>(),
        }
    }

    /// The order is given at the call. A process that only did one job has no business with a car
    /// that it did not move.
    pub(crate) fn stop_car(&self) -> impl Future<Output = ()> + use<> {
        let mut wiring = self.wiring();
        let serving = wiring.serving;
        let closing = wiring.car.take().map(|car| {
            if serving {
                car.stop();
            }
            car.close()
        });
        async move {
            if let Some(closing) = closing {
                closing.await;
            }
        }
    }
}

fn no_car() -> Words {
    words!(
        "No car is set up. Set [car] url to its address, which is usually http://192.168.4.1.",
        "还没有设置小车。请把 [car] url 设为它的地址，通常是 http://192.168.4.1。"
    )
}

#[derive(Deserialize, JsonSchema)]
struct DriveCar {
    direction: Direction,
    ms: Option<u64>,
}

impl Tool for DriveCar {
    const NAME: &str = TOOL_NAME;
    const DESCRIPTION: &str = "Drive the toy car; it stops after ms (2000, max 10000)";

    fn about() -> Words {
        words!("Drive the toy car for a few seconds", "让小车行驶几秒")
    }

    fn needs_screen(&self) -> bool {
        false
    }

    async fn run(self, lease: &mut Lease) -> Result<StepOutput, StepError> {
        let car: Car = lease.executor().handle_of::<Self, _>().ok_or_else(no_car)?;
        let length = self.ms.map_or(SPOKEN_MOVE, Duration::from_millis);
        if length.is_zero() || length > LONGEST_MOVE {
            let most = LONGEST_MOVE.as_millis();
            return Err(words!("`ms` must be from 1 to {most}.", "`ms` 必须在 1 到 {most} 之间。").into());
        }
        let (direction, seconds) = (self.direction.words(), length.as_secs_f32());
        let doing = match self.direction {
            Direction::Stop => words!("stop the car", "停下小车"),
            _ => {
                words!("drive the car: {direction}, {seconds} s", "让小车{direction} {seconds} 秒"; direction)
            }
        };
        lease.announce(&doing);
        car.drive(self.direction, length).await?;
        Ok(StepOutput { doing, found: "The car stands again.".into(), ..StepOutput::default() })
    }
}
