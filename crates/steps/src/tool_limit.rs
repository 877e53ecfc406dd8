//! Skills' lists of tools. A lease can gain limits and never lose one.

use crate::{Lease, Step, StepError};
use tapline_base::words;
use tapline_screen::Screen;

#[derive(Clone, Debug)]
pub struct ToolLimit {
    pub skill: String,
    pub tools: Vec<String>,
    /// It binds while one of these packages is on the screen; with `None`, always.
    pub within: Option<Vec<String>>,
}

impl ToolLimit {
    pub fn is_on_screen(packages: &[String], screen: &Screen) -> bool {
        let mut windows = screen.tree().windows.iter();
        windows.any(|window| packages.iter().any(|package| package.eq_ignore_ascii_case(&window.package)))
    }
}

impl Lease {
    pub fn limit_tools(&mut self, limit: ToolLimit) {
        self.limits.push(limit);
    }

    pub(crate) async fn check_tool_limits(&mut self, step: &Step) -> Result<(), StepError> {
        let against: Vec<_> =
            self.limits.iter().filter(|limit| !limit.tools.contains(&step.tool)).cloned().collect();
        for ToolLimit { skill, tools, within } in against {
            let binds = match within {
                Some(packages) => ToolLimit::is_on_screen(&packages, &*self.screen().await?),
                None => true,
            };
            if binds {
                let (tool, tools) = (&step.tool, tools.join(", "));
                return Err(StepError::Refused(words!(
                    "The skill {skill} does not allow {tool}. It allows: {tools}.",
                    "技能 {skill} 不允许使用 {tool}。允许的工具：{tools}。"
                )));
            }
        }
        Ok(())
    }
}
