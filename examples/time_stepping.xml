<ParameterList name="time_stepping">
  <Parameter name="Side" type="int" value="60"/>
  <Parameter name="Solver" type="string" value="Trigon_Cholesky"/>
  <Parameter name="First Step" type="double" value="0.1"/>
  <Parameter name="Steps" type="int" value="8"/>
</ParameterList>
